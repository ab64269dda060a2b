"""Storm's exact engine on a PRISM file. As a script: MODEL CONSTANTS PROPERTY..., printing one answer a line."""

import sys

import stormpy


def answers(path, constants, formulas):
    """Return the number of states, and each formula's value in the first initial state, as text."""
    program = stormpy.parse_prism_program(str(path), prism_compatibility=True)
    if constants:
        program = stormpy.instantiate_constants(program, constants)[0]
    properties = [stormpy.parse_property(formula, program) for formula in formulas]
    model = stormpy.build_model[stormpy.Rational](program, properties)
    results = (
        stormpy.model_checking(model, one, only_initial_states=True, environment=stormpy.environments.exact())
        for one in properties
    )
    start = model.initial_states[0]
    values = (result[start] if result.is_qualitative() else result.get_value(start) for result in results)
    return model.nr_states, [str(value).lower() for value in values]


if __name__ == "__main__":
    print(*answers(sys.argv[1], sys.argv[2], sys.argv[3:])[1], sep="\n")
