/-! The definitions and lemmas that exported proofs share. They need core Lean alone.

A line `-- PART name` begins a part. An exported file is made of the parts that its question needs:
the definitions come before the model, and the lemmas after the claim. -/

-- PART draws
/-- One random move. A pair `(w, t)` says: go to state number `t` with chance `w / outOf`. -/
structure Draw where
  outOf : Nat
  moves : List (Nat × Nat)

/-- The expected value of `f t`, where `t` is the state that is drawn. `Rat` means a fraction. -/
def Draw.mean (d : Draw) (f : Nat → Rat) : Rat :=
  (d.moves.map fun (w, t) => (w : Rat) * f t).sum / d.outOf

-- PART limits
/-- `x 0, x 1, x 2, ...` has the limit `v`: however small `ε` is, it comes to stay within `ε` of `v`. -/
def HasLimit (x : Nat → Rat) (v : Rat) : Prop :=
  ∀ ε : Rat, 0 < ε → ∃ N, ∀ n, N ≤ n → v - ε < x n ∧ x n < v + ε

-- PART growth
/-- `x 0, x 1, x 2, ...` tends to infinity: however large `B` is, it comes to stay above `B`. -/
def Unbounded (x : Nat → Rat) : Prop :=
  ∀ B : Rat, ∃ N, ∀ n, N ≤ n → B < x n

-- PART chances
/-- What happens in a state. A chain is a list of pairs: a state's number, and what happens there. -/
inductive State where
  | target             -- play stops, and has succeeded
  | miss               -- play stops, and has failed
  | move (d : Draw)    -- the next state is drawn

/-- The chance of entering a target in at most `n` moves, from state number `s`. -/
def chanceWithin (chain : List (Nat × State)) (n s : Nat) : Rat :=
  match chain.lookup s, n with
  | some .target, _ => 1                                     -- it is there already
  | some (.move d), k + 1 => d.mean (chanceWithin chain k)   -- one move, and then at most k more
  | _, _ => 0                                                -- it has failed, or has no move left

-- PART totals
/-- What happens in a state. A chain is a list of pairs: a state's number, and what happens there. -/
inductive Stage where
  /-- Play stops, and nothing more is paid. -/
  | target
  /-- `pay` is paid, and the next state is drawn. Any `extra` lists what each pair of the draw pays too. -/
  | move (pay : Rat) (d : Draw) (extra : List Rat := [])

/-- What such a move pays on average. -/
def owed (pay : Rat) (d : Draw) (extra : List Rat) : Rat :=
  pay + ((d.moves.zip extra).map fun ((w, _), x) => (w : Rat) * x).sum / d.outOf

/-- The expected total that is paid in the first `n` moves, from state number `s`. -/
def totalWithin (chain : List (Nat × Stage)) (n s : Nat) : Rat :=
  match chain.lookup s, n with
  | some (.move pay d extra), k + 1 =>    -- what one move pays, and then the next k moves
    owed pay d extra + d.mean (totalWithin chain k)
  | _, _ => 0                             -- it has stopped, or has no move left

-- PART games
/-- What happens in a state. A game is a list of pairs: a state's number, and what happens there. -/
inductive Position where
  | target                       -- play stops, and has succeeded
  | miss                         -- play stops, and has failed
  | high (choices : List Draw)   -- a player who wants success chooses the draw
  | low (choices : List Draw)    -- a player who wants failure chooses the draw

/-- The chance of entering a target in at most `n` moves, from state number `s`, under best play. -/
def bestWithin (game : List (Nat × Position)) (n s : Nat) : Rat :=
  match game.lookup s, n with
  | some .target, _ => 1            -- it is there already
  | some (.high choices), k + 1 =>  -- the greatest chance that a choice gives, with k moves to follow
    (choices.map fun d => d.mean (bestWithin game k)).foldr max 0
  | some (.low choices), k + 1 =>   -- the least such chance
    (choices.map fun d => d.mean (bestWithin game k)).foldr min 1
  | _, _ => 0                       -- it has failed, or has no move left

-- PART balance
/-- The chance that a draw gives state number `t`. -/
def Draw.chance (d : Draw) (t : Nat) : Rat :=
  d.mean fun u => if u = t then 1 else 0

/-- `p` is a stationary distribution. A chain is a list of pairs: a state's number, and its draw. -/
def Stationary (chain : List (Nat × Draw)) (p : Nat → Rat) : Prop :=
  (∀ s, 0 ≤ p s) ∧                                              -- no share is negative,
  (chain.map fun (s, _) => p s).sum = 1 ∧                       -- they add up to 1,
  ∀ t, p t = (chain.map fun (s, d) => p s * d.chance t).sum     -- and a move leaves each as it was

/-- The distribution with these shares for states 0, 1, 2, ..., and none for any other number. -/
def shares (list : List Rat) (s : Nat) : Rat :=
  list.getD s 0

-- PART lemmas on draws
theorem sum_le {α} {f g : α → Rat} {l : List α} (h : ∀ x ∈ l, f x ≤ g x) :
    (l.map f).sum ≤ (l.map g).sum := by
  induction l <;> grind

theorem sum_linear {α} (a b : Rat) (f g : α → Rat) (l : List α) :
    (l.map fun x => a * f x + b * g x).sum = a * (l.map f).sum + b * (l.map g).sum := by
  induction l <;> grind

theorem Draw.mean_le (d : Draw) {f g : Nat → Rat} (h : ∀ m ∈ d.moves, f m.2 ≤ g m.2) :
    d.mean f ≤ d.mean g := by
  have inverse : (0 : Rat) ≤ (d.outOf : Rat)⁻¹ := by
    by_cases zero : d.outOf = 0
    · simp [zero]
    · exact Rat.le_of_lt (Rat.inv_pos.2 (Rat.natCast_pos.2 (by omega)))
  simp only [Draw.mean, Rat.div_def]
  exact Rat.mul_le_mul_of_nonneg_right
    (sum_le fun m hm => Rat.mul_le_mul_of_nonneg_left (h m hm) Rat.natCast_nonneg) inverse

theorem Draw.mean_linear (d : Draw) (a b : Rat) (f g : Nat → Rat) :
    d.mean (fun t => a * f t + b * g t) = a * d.mean f + b * d.mean g := by
  have : (d.moves.map fun m => (m.1 : Rat) * (a * f m.2 + b * g m.2)).sum
      = a * (d.moves.map fun m => (m.1 : Rat) * f m.2).sum
        + b * (d.moves.map fun m => (m.1 : Rat) * g m.2).sum := by
    induction d.moves <;> grind
  simp only [Draw.mean, this]
  grind

theorem Draw.mean_mul (d : Draw) (a : Rat) (f : Nat → Rat) : d.mean (fun t => a * f t) = a * d.mean f := by
  simpa [Rat.add_zero] using d.mean_linear a 0 f f

theorem Draw.mean_nonneg (d : Draw) {f : Nat → Rat} (h : ∀ m ∈ d.moves, 0 ≤ f m.2) : 0 ≤ d.mean f := by
  have := d.mean_le (f := fun t => 0 * f t) (g := f) (by simpa using h)
  rwa [d.mean_mul, Rat.zero_mul] at this

/-- `mean` times `outOf`, in whole numbers. The kernel runs a bare recursor fastest. -/
noncomputable def dot (f : Nat → Nat) (moves : List (Nat × Nat)) : Nat :=
  moves.rec 0 fun m _ rest => Nat.add (Nat.mul m.1 (f m.2)) rest

theorem Draw.mean_dot (d : Draw) (f : Nat → Nat) : d.mean (f ·) = (dot f d.moves : Rat) / d.outOf := by
  unfold Draw.mean
  congr 1
  induction d.moves with
  | nil => rfl
  | cons m l ih =>
    show _ = ((m.1 * f m.2 + dot f l : Nat) : Rat)
    simp only [List.map_cons, List.sum_cons, ih, Rat.natCast_add, Rat.natCast_mul]

noncomputable def every {α} (p : α → Bool) (l : List α) : Bool :=
  l.rec true fun x _ rest => (p x).rec false rest

theorem every_iff {α} {p : α → Bool} {l : List α} : every p l = true ↔ ∀ x ∈ l, p x = true := by
  induction l with
  | nil => simp [every]
  | cons x l ih =>
    show (Bool.rec false (every p l) (p x) : Bool) = true ↔ _
    cases h : p x <;> simp [h, ih]

/-- The chances add up to 1, and every move leads to a state that passes a test. -/
noncomputable def Draw.within (d : Draw) (test : Nat → Bool) : Bool :=
  Nat.blt 0 d.outOf && Nat.beq (dot (fun _ => 1) d.moves) d.outOf && every (test ·.2) d.moves

theorem Draw.within_iff {d : Draw} {test} : d.within test = true ↔
    (0 < d.outOf ∧ dot (fun _ => 1) d.moves = d.outOf) ∧ ∀ m ∈ d.moves, test m.2 = true := by
  simp only [Draw.within, Bool.and_eq_true, Nat.blt_eq, Nat.beq_eq, every_iff]

/-- `a + mean f ≤ b`, and `b ≤ a + mean f`, in whole numbers. -/
noncomputable def Draw.atMost (d : Draw) (a : Nat) (f : Nat → Nat) (b : Nat) : Bool :=
  Nat.ble (Nat.add (Nat.mul a d.outOf) (dot f d.moves)) (Nat.mul b d.outOf)

noncomputable def Draw.atLeast (d : Draw) (a : Nat) (f : Nat → Nat) (b : Nat) : Bool :=
  Nat.ble (Nat.mul b d.outOf) (Nat.add (Nat.mul a d.outOf) (dot f d.moves))

theorem Draw.scaled {d : Draw} {test} (h : d.within test) (a : Nat) (f : Nat → Nat) :
    (0 : Rat) < d.outOf ∧ (a + d.mean (f ·)) * d.outOf = (a * d.outOf + dot f d.moves : Nat) := by
  have : (0 : Rat) < d.outOf := Rat.natCast_pos.2 (Draw.within_iff.1 h).1.1
  rw [d.mean_dot, Rat.natCast_add, Rat.natCast_mul]
  grind

theorem Draw.of_atMost {d : Draw} {test a f b} (h : d.within test) (le : d.atMost a f b) :
    (a : Rat) + d.mean (f ·) ≤ b := by
  have ⟨positive, scaled⟩ := Draw.scaled h a f
  apply Rat.le_of_mul_le_mul_right _ positive
  rw [scaled, ← Rat.natCast_mul]
  exact Rat.natCast_le_natCast.2 (Nat.le_of_ble_eq_true le)

theorem Draw.of_atLeast {d : Draw} {test a f b} (h : d.within test) (le : d.atLeast a f b) :
    (b : Rat) ≤ a + d.mean (f ·) := by
  have ⟨positive, scaled⟩ := Draw.scaled h a f
  apply Rat.le_of_mul_le_mul_right _ positive
  rw [scaled, ← Rat.natCast_mul]
  exact Rat.natCast_le_natCast.2 (Nat.le_of_ble_eq_true le)

/-- A search tree, with two whole numbers for each state that can occur. -/
inductive Table where
  | nil
  | node (s v u : Nat) (left right : Table)

noncomputable def Table.get (table : Table) (s : Nat) : Bool × Nat × Nat :=
  table.rec (false, 0, 0) fun key v u _ _ left right =>
    (Nat.ble key s).rec left ((Nat.ble s key).rec right (true, v, u))

/-- What the solver supplies. None of it is trusted. `V s / scale` is the value from state `s`, and
`W s` limits how slowly that is approached. -/
structure Witness where
  size : Nat
  scale : Int
  stretch : Nat
  table : Table

noncomputable def Witness.live (c : Witness) (s : Nat) : Bool := Nat.blt s c.size && (c.table.get s).1
noncomputable def Witness.V (c : Witness) (s : Nat) : Nat := (c.table.get s).2.1
noncomputable def Witness.W (c : Witness) (s : Nat) : Nat := Nat.mul c.stretch (c.table.get s).2.2

/-- The list holds the states from `low` up to `high`, and each passes the test. A long model is
checked a piece at a time, so that the kernel can forget its work. -/
def Checked {α} (test : Nat → α → Bool) (low high : Nat) (l : List (Nat × α)) : Prop :=
  low ≤ high ∧ l.map (·.1) = List.range' low (high - low) ∧ every (fun e => test e.1 e.2) l = true

noncomputable instance {α} (test : Nat → α → Bool) (low high l) : Decidable (Checked test low high l) :=
  inferInstanceAs (Decidable (_ ∧ _))

theorem Checked.append {α} {test : Nat → α → Bool} {a b c l m}
    (h : Checked test a b l) (k : Checked test b c m) : Checked test a c (l ++ m) := by
  have ⟨_, keys, passes⟩ := h
  have ⟨_, more, too⟩ := k
  refine ⟨by omega, ?_, by grind [every_iff]⟩
  rw [List.map_append, keys, more, show c - a = (b - a) + (c - b) by omega, ← List.range'_append_1]
  congr 2
  omega

-- PART lemmas on lookups
theorem Checked.find {α} {test : Nat → α → Bool} {c : Witness} {l s}
    (h : Checked (fun s x => !c.live s || test s x) 0 c.size l) (live : c.live s) :
    ∃ x, l.lookup s = some x ∧ test s x := by
  have : s ∈ l.map (·.1) := by
    simp only [Witness.live, Bool.and_eq_true, Nat.blt_eq] at live
    simp [h.2.1, live.1]
  cases found : l.lookup s with
  | none => grind [List.lookup_eq_none_iff]
  | some x =>
    have ⟨_, _, split, _⟩ := List.lookup_eq_some_iff.1 found
    exact ⟨x, rfl, by simpa [live] using every_iff.1 h.2.2 (s, x) (by simp [split])⟩

theorem exists_above (x : Rat) : ∃ N : Nat, ∀ n, N ≤ n → x < (n : Rat) := by
  refine ⟨(x.floor + 1).toNat, fun n h => ?_⟩
  have := Rat.lt_floor_add_one x
  have : ((x.floor + 1 : Int) : Rat) ≤ ((n : Int) : Rat) := Rat.intCast_le_intCast.2 (by omega)
  grind [Rat.intCast_natCast]

theorem exists_multiple (x : Rat) {y : Rat} (h : 0 < y) : ∃ N : Nat, ∀ n, N ≤ n → x < (n : Rat) * y :=
  (exists_above (x / y)).imp fun _ above n le => (Rat.div_lt_iff h).1 (above n le)

-- PART lemmas on limits
/-- After `n` moves, `y` falls short of `v` by at most `w / n`. -/
def Close (n : Nat) (y v w : Rat) : Prop := 0 ≤ y ∧ y ≤ v ∧ n * (v - y) ≤ w

def Witness.Close (c : Witness) (n : Nat) (x : Nat → Rat) : Prop :=
  ∀ s, c.live s → _root_.Close n (c.scale * x s) (c.V s) (c.W s)

theorem Witness.Close.mean {c : Witness} {n x} (h : c.Close n x) {d : Draw} (inside : d.within c.live) :
    _root_.Close n (c.scale * d.mean x) (d.mean (c.V ·)) (d.mean (c.W ·)) := by
  have each m hm := h m.2 ((Draw.within_iff.1 inside).2 m hm)
  have low := d.mean_nonneg (f := fun t => c.scale * x t) fun m hm => (each m hm).1
  have high := d.mean_le (f := fun t => c.scale * x t) (g := (c.V ·)) fun m hm => (each m hm).2.1
  have gap := d.mean_le (f := fun t => n * (c.V t : Rat) + (-n * c.scale) * x t) (g := (c.W ·))
    fun m hm => by have := (each m hm).2.2; grind
  rw [d.mean_mul] at low high
  rw [d.mean_linear] at gap
  exact ⟨low, high, by grind⟩

/-- A draw that pays `a` gives no more than the value of state `s`. -/
noncomputable def Witness.caps (c : Witness) (s a : Nat) (d : Draw) : Bool := d.atMost a c.V (c.V s)

/-- It gives no less, and it makes progress: `V + mean W ≤ W`. Or else the value is 0. -/
noncomputable def Witness.attains (c : Witness) (s a : Nat) (d : Draw) : Bool :=
  Nat.beq (c.V s) 0 || d.atLeast a c.V (c.V s) && d.atMost (c.V s) c.W (c.W s)

theorem Witness.Close.upper {c : Witness} {n x s a} {d : Draw} (h : c.Close n x)
    (inside : d.within c.live) (caps : c.caps s a d) : (a : Rat) + c.scale * d.mean x ≤ c.V s := by
  have := (h.mean inside).2.1
  have := Draw.of_atMost inside caps
  grind

theorem Witness.Close.lower {c : Witness} {n x s a} {d : Draw} (h : c.Close n x)
    (inside : d.within c.live) (attains : c.attains s a d) :
    ((n + 1 : Nat) : Rat) * (c.V s - (a + c.scale * d.mean x)) ≤ c.W s := by
  simp only [Witness.attains, Bool.or_eq_true, Bool.and_eq_true, Nat.beq_eq] at attains
  have ⟨low, _, _⟩ := h.mean inside
  have paid : (0 : Rat) ≤ a := Rat.natCast_nonneg
  rcases attains with zero | ⟨value, progress⟩
  · have := Rat.mul_nonneg (Rat.natCast_nonneg (a := n + 1)) (Rat.add_nonneg paid low)
    have : (0 : Rat) ≤ c.W s := Rat.natCast_nonneg
    rw [zero]
    grind
  · have := Draw.of_atMost inside progress
    have := Rat.mul_le_mul_of_nonneg_left (Draw.of_atLeast inside value) (Rat.natCast_nonneg (a := n))
    grind

theorem Witness.Close.step {c : Witness} {n x s a} {d : Draw} (h : c.Close n x)
    (test : d.within c.live && c.caps s a d && c.attains s a d) :
    _root_.Close (n + 1) (a + c.scale * d.mean x) (c.V s) (c.W s) := by
  simp only [Bool.and_eq_true] at test
  have ⟨⟨inside, caps⟩, attains⟩ := test
  exact ⟨Rat.add_nonneg Rat.natCast_nonneg (h.mean inside).1, h.upper inside caps, h.lower inside attains⟩

theorem close_at_first (v w : Nat) : Close 0 0 v w := by
  simp [Close, Rat.natCast_nonneg]

theorem close_for_good (n v w : Nat) : Close n v v w := by
  simp [Close, Rat.natCast_nonneg, Rat.sub_self]

/-- The values, averaged over the start, give the answer. -/
noncomputable def Witness.gives (c : Witness) (start : Draw) (answer : Rat) : Bool :=
  start.within c.live && c.scale != 0 && c.scale * answer == (dot c.V start.moves : Rat) / start.outOf

theorem Witness.limit {c : Witness} {x : Nat → Nat → Rat} {start answer} (h : ∀ n, c.Close n (x n))
    (gives : c.gives start answer) : HasLimit (fun n => start.mean (x n)) answer := by
  simp only [Witness.gives, Bool.and_eq_true, bne_iff_ne, beq_iff_eq, ← Draw.mean_dot] at gives
  have ⟨⟨inside, nonzero⟩, value⟩ := gives
  intro ε small
  have : (c.scale : Rat) ≠ 0 := by simpa using nonzero
  have ⟨k, positive, sign⟩ : ∃ k : Rat, 0 < k ∧ (k = c.scale ∨ k = -c.scale) :=
    if _ : (0 : Rat) < c.scale then ⟨c.scale, by grind⟩ else ⟨-c.scale, by grind⟩
  refine (exists_multiple (start.mean (c.W ·)) (Rat.mul_pos positive small)).imp fun _ late n le => ?_
  have ⟨_, below, gap⟩ := (h n).mean inside
  have near : start.mean (c.V ·) - c.scale * start.mean (x n) < k * ε :=
    Rat.lt_of_mul_lt_mul_left (c := n) (by have := late n le; grind) Rat.natCast_nonneg
  have := Rat.mul_pos positive small
  rw [← value] at near below
  constructor <;> apply Rat.lt_of_mul_lt_mul_left _ (Rat.le_of_lt positive)
    <;> rcases sign with rfl | rfl <;> grind

-- PART lemmas on chances
noncomputable def Witness.chance (c : Witness) (s : Nat) (state : State) : Bool :=
  !c.live s || match state with
  | .target => (c.V s : Int) == c.scale
  | .miss => c.V s == 0
  | .move d => d.within c.live && c.caps s 0 d && c.attains s 0 d

theorem Witness.chance_sound {c : Witness} {chain start answer} (h : Checked c.chance 0 c.size chain)
    (gives : c.gives start answer) : HasLimit (fun n => start.mean (chanceWithin chain n)) answer := by
  refine c.limit (fun n => ?_) gives
  induction n using Nat.strongRecOn with | _ n ih => ?_
  intro s live
  have ⟨state, found, test⟩ := h.find live
  unfold chanceWithin
  match state, n with
  | .target, n =>
    simpa [found, ← beq_iff_eq.1 test, Rat.intCast_natCast] using close_for_good n (c.V s) (c.W s)
  | .miss, n => simpa [found, beq_iff_eq.1 test] using close_for_good n 0 (c.W s)
  | .move d, 0 => simpa [found] using close_at_first (c.V s) (c.W s)
  | .move d, k + 1 => simpa [found, Rat.zero_add] using (ih k (by omega)).step test

-- PART lemmas on payments
/-- A target is worth nothing. Elsewhere `scale` times the payment is a whole number, which passes a test. -/
noncomputable def Witness.pays (c : Witness) (test : Nat → Nat → Draw → Bool) (s : Nat) (stage : Stage) : Bool :=
  !c.live s || match stage with
  | .target => c.V s == 0
  | .move pay d extra =>
    let a := c.scale * owed pay d extra
    (a.num.toNat : Rat) == a && test s a.num.toNat d

theorem Witness.pays_cases {c : Witness} {test chain s} (h : Checked (c.pays test) 0 c.size chain)
    (live : c.live s) :
    (c.V s = 0 ∧ ∀ n, totalWithin chain n s = 0) ∨ ∃ a d, test s a d ∧ totalWithin chain 0 s = 0 ∧
      ∀ n, c.scale * totalWithin chain (n + 1) s = a + c.scale * d.mean (totalWithin chain n) := by
  have ⟨stage, found, passes⟩ := h.find live
  match stage with
  | .target => exact .inl ⟨beq_iff_eq.1 passes, fun n => by unfold totalWithin; simp [found]⟩
  | .move pay d extra =>
    have ⟨whole, passes⟩ := Bool.and_eq_true_iff.1 passes
    refine .inr ⟨_, d, passes, by unfold totalWithin; simp [found], fun n => ?_⟩
    rw [beq_iff_eq.1 whole, totalWithin.eq_def]
    simp only [found, Rat.mul_add]

-- PART lemmas on totals
noncomputable def Witness.total (c : Witness) : Nat → Stage → Bool :=
  c.pays fun s a d => d.within c.live && c.caps s a d && c.attains s a d

theorem Witness.total_sound {c : Witness} {chain start answer} (h : Checked c.total 0 c.size chain)
    (gives : c.gives start answer) : HasLimit (fun n => start.mean (totalWithin chain n)) answer := by
  refine c.limit (fun n => ?_) gives
  induction n using Nat.strongRecOn with | _ n ih => ?_
  intro s live
  match c.pays_cases h live, n with
  | .inl ⟨zero, stopped⟩, n => simpa [zero, stopped] using close_for_good n 0 (c.W s)
  | .inr ⟨_, _, _, first, _⟩, 0 => simpa [first] using close_at_first (c.V s) (c.W s)
  | .inr ⟨_, _, test, _, next⟩, k + 1 => simpa only [next] using (ih k (by omega)).step test

-- PART lemmas on growth
/-- Here `V` is a rate, and `W` a delay: `n` moves pay at least `(n * V - W) / scale`. -/
noncomputable def Witness.growth (c : Witness) : Nat → Stage → Bool :=
  c.pays fun s a d => d.within c.live && d.atLeast 0 c.V (c.V s) && d.atMost (c.V s) c.W (a + c.W s)

theorem Draw.mean_grows {d : Draw} {c : Witness} {n : Nat} {x : Nat → Rat} (inside : d.within c.live)
    (h : ∀ s, c.live s → n * (c.V s : Rat) - c.W s ≤ c.scale * x s) :
    n * d.mean (c.V ·) - d.mean (c.W ·) ≤ c.scale * d.mean x := by
  have := d.mean_le (f := fun t => n * (c.V t : Rat) + (-1) * (c.W t : Rat)) (g := fun t => c.scale * x t)
    fun m hm => by have := h m.2 ((Draw.within_iff.1 inside).2 m hm); grind
  rw [d.mean_linear, d.mean_mul] at this
  grind

theorem Witness.grows {c : Witness} {chain} (h : Checked c.growth 0 c.size chain) (n : Nat) :
    ∀ s, c.live s → n * (c.V s : Rat) - c.W s ≤ c.scale * totalWithin chain n s := by
  induction n using Nat.strongRecOn with | _ n ih => ?_
  intro s live
  have : (0 : Rat) ≤ c.W s := Rat.natCast_nonneg
  match c.pays_cases h live, n with
  | .inl ⟨zero, stopped⟩, n => rw [zero, stopped]; grind
  | .inr ⟨_, _, _, first, _⟩, 0 => rw [first]; grind
  | .inr ⟨a, d, test, _, next⟩, k + 1 =>
    simp only [Bool.and_eq_true] at test
    have ⟨⟨inside, rate⟩, delay⟩ := test
    have := Draw.mean_grows inside (ih k (by omega))
    have := Draw.of_atMost inside delay
    have := Rat.mul_le_mul_of_nonneg_left (Draw.of_atLeast inside rate) (Rat.natCast_nonneg (a := k))
    rw [next]
    grind

/-- The rate from the start is positive, and `scale` has this sign. -/
noncomputable def Witness.rises (c : Witness) (start : Draw) (sign : Rat) : Bool :=
  start.within c.live && 0 < (dot c.V start.moves : Rat) / start.outOf && 0 < sign * c.scale && sign * sign == 1

theorem Witness.unbounded {c : Witness} {chain start sign} (h : Checked c.growth 0 c.size chain)
    (rises : c.rises start sign) : Unbounded fun n => sign * start.mean (totalWithin chain n) := by
  simp only [Witness.rises, Bool.and_eq_true, decide_eq_true_eq, beq_iff_eq, ← Draw.mean_dot] at rises
  have ⟨⟨⟨inside, rate⟩, positive⟩, unit⟩ := rises
  intro B
  refine (exists_multiple (sign * c.scale * B + start.mean (c.W ·)) rate).imp fun _ late n le => ?_
  have := Draw.mean_grows inside (c.grows h n)
  have := late n le
  apply Rat.lt_of_mul_lt_mul_left _ (Rat.le_of_lt positive)
  have same (y : Rat) : sign * c.scale * (sign * y) = c.scale * y := by grind
  rw [same]
  grind

theorem Witness.growth_sound {c : Witness} {chain start} (h : Checked c.growth 0 c.size chain)
    (rises : c.rises start 1) : Unbounded fun n => start.mean (totalWithin chain n) := by
  simpa using c.unbounded h rises

theorem Witness.fall_sound {c : Witness} {chain start} (h : Checked c.growth 0 c.size chain)
    (rises : c.rises start (-1)) : Unbounded fun n => -start.mean (totalWithin chain n) := by
  simpa [Rat.neg_mul] using c.unbounded h rises

-- PART lemmas on games
theorem greatest (l : List Rat) : (∀ x ∈ 0 :: l, x ≤ l.foldr max 0) ∧ l.foldr max 0 ∈ 0 :: l := by
  simp only [List.mem_cons]
  induction l with
  | nil => simp
  | cons y l ih => simp only [List.foldr_cons, List.mem_cons]; generalize l.foldr max 0 = z at ih; grind

theorem least (l : List Rat) : (∀ x ∈ 1 :: l, l.foldr min 1 ≤ x) ∧ l.foldr min 1 ∈ 1 :: l := by
  simp only [List.mem_cons]
  induction l with
  | nil => simp
  | cons y l ih => simp only [List.foldr_cons, List.mem_cons]; generalize l.foldr min 1 = z at ih; grind

/-- No choice gives its player more than the value, and some choice gives as much. -/
noncomputable def Witness.best (c : Witness) (s : Nat) (position : Position) : Bool :=
  !c.live s || 0 ≤ c.scale && match position with
  | .target => (c.V s : Int) == c.scale
  | .miss => c.V s == 0
  | .high choices => every (fun d => d.within c.live && c.caps s 0 d) choices && choices.any (c.attains s 0)
  | .low choices =>
    every (fun d => d.within c.live && c.attains s 0 d) choices && choices.any (c.caps s 0) && c.V s ≤ c.scale

theorem Witness.Close.high {c : Witness} {n x s} {choices : List Draw} (h : c.Close n x) (sign : (0 : Rat) ≤ c.scale)
    (all : ∀ d ∈ choices, d.within c.live ∧ c.caps s 0 d) (some : ∃ d ∈ choices, c.attains s 0 d) :
    _root_.Close (n + 1) (c.scale * (choices.map fun d => d.mean x).foldr max 0) (c.V s) (c.W s) := by
  have ⟨above, among⟩ := greatest (choices.map fun d => d.mean x)
  generalize (choices.map fun d => d.mean x).foldr max 0 = y at above among
  have ⟨d, mem, attains⟩ := some
  refine ⟨Rat.mul_nonneg sign (above 0 (by simp)), ?_, ?_⟩
  · simp only [List.mem_cons, List.mem_map] at among
    rcases among with rfl | ⟨e, mem, rfl⟩
    · simpa using Rat.natCast_nonneg
    · simpa [Rat.zero_add] using h.upper (all e mem).1 (all e mem).2
  · have := h.lower (all d mem).1 attains
    have := Rat.mul_le_mul_of_nonneg_left (above (d.mean x) (by grind)) sign
    have := Rat.mul_le_mul_of_nonneg_left this (Rat.natCast_nonneg (a := n + 1))
    grind

theorem Witness.Close.low {c : Witness} {n x s} {choices : List Draw} (h : c.Close n x) (sign : (0 : Rat) ≤ c.scale)
    (all : ∀ d ∈ choices, d.within c.live ∧ c.attains s 0 d) (some : ∃ d ∈ choices, c.caps s 0 d)
    (proper : (c.V s : Rat) ≤ c.scale) :
    _root_.Close (n + 1) (c.scale * (choices.map fun d => d.mean x).foldr min 1) (c.V s) (c.W s) := by
  have ⟨below, among⟩ := least (choices.map fun d => d.mean x)
  generalize (choices.map fun d => d.mean x).foldr min 1 = y at below among
  have ⟨d, mem, caps⟩ := some
  have upper : c.scale * y ≤ c.V s := by
    have := h.upper (all d mem).1 caps
    have := Rat.mul_le_mul_of_nonneg_left (below (d.mean x) (by grind)) sign
    grind
  simp only [List.mem_cons, List.mem_map] at among
  rcases among with rfl | ⟨e, mem, rfl⟩
  · rw [show (c.scale : Rat) * 1 = c.V s by grind]
    exact close_for_good _ _ _
  · exact ⟨(h.mean (all e mem).1).1, upper, by simpa [Rat.zero_add] using h.lower (all e mem).1 (all e mem).2⟩

theorem Witness.best_sound {c : Witness} {game start answer} (h : Checked c.best 0 c.size game)
    (gives : c.gives start answer) : HasLimit (fun n => start.mean (bestWithin game n)) answer := by
  refine c.limit (fun n => ?_) gives
  induction n using Nat.strongRecOn with | _ n ih => ?_
  intro s live
  have ⟨position, found, test⟩ := h.find live
  have ⟨sign, test⟩ := Bool.and_eq_true_iff.1 test
  have sign : (0 : Rat) ≤ c.scale := Rat.intCast_nonneg.2 (of_decide_eq_true sign)
  unfold bestWithin
  match position, n with
  | .target, n =>
    simpa [found, ← beq_iff_eq.1 test, Rat.intCast_natCast] using close_for_good n (c.V s) (c.W s)
  | .miss, n => simpa [found, beq_iff_eq.1 test] using close_for_good n 0 (c.W s)
  | .high _, 0 | .low _, 0 => simpa [found] using close_at_first (c.V s) (c.W s)
  | .high choices, k + 1 =>
    simp only [Bool.and_eq_true, every_iff, List.any_eq_true] at test
    simpa only [found] using (ih k (by omega)).high sign test.1 test.2
  | .low choices, k + 1 =>
    simp only [Bool.and_eq_true, every_iff, List.any_eq_true, decide_eq_true_eq] at test
    simpa only [found] using (ih k (by omega)).low sign test.1.1 test.1.2 (Rat.intCast_le_intCast.2 test.2)

-- PART lemmas on balance
theorem sum_mul {α} (a : Rat) (f : α → Rat) (l : List α) : (l.map fun x => a * f x).sum = a * (l.map f).sum := by
  induction l <;> grind

theorem sum_zero {α} {f : α → Rat} {l : List α} (h : ∀ x ∈ l, 0 ≤ f x) :
    0 ≤ (l.map f).sum ∧ ((l.map f).sum ≤ 0 → ∀ x ∈ l, f x = 0) := by
  induction l <;> grind

/-- The weight that one move brings to state `t`, from weights `q`. -/
def inflow (chain : List (Nat × Draw)) (q : Nat → Rat) (t : Nat) : Rat :=
  (chain.map fun e => q e.1 * e.2.chance t).sum

theorem inflow_linear (chain) (a b : Rat) (p q : Nat → Rat) (t : Nat) :
    inflow chain (fun s => a * p s + b * q s) t = a * inflow chain p t + b * inflow chain q t := by
  unfold inflow
  induction chain <;> grind

theorem inflow_le {chain} {p q : Nat → Rat} (h : ∀ e ∈ chain, p e.1 ≤ q e.1) (t : Nat) :
    inflow chain p t ≤ inflow chain q t :=
  sum_le fun e mem => Rat.mul_le_mul_of_nonneg_right (h e mem) (e.2.mean_nonneg (by grind))

theorem inflow_zero (chain) (t : Nat) : inflow chain (fun _ => 0) t = 0 := by
  simpa [Rat.add_zero] using inflow_linear chain 0 0 (fun _ => 0) (fun _ => 0) t

theorem Draw.sum_chances (d : Draw) (u : Nat → Rat) {l : List Nat} (h : l.Nodup) :
    (l.map fun t => u t * d.chance t).sum = d.mean fun t => if t ∈ l then u t else 0 := by
  induction l with
  | nil => simpa using (d.mean_mul 0 u).symm
  | cons s l ih =>
    rw [List.map_cons, List.sum_cons, ih (by grind), Draw.chance, ← Rat.one_mul (d.mean fun t => if t ∈ l then _ else _),
      ← d.mean_linear]
    congr 1
    grind

theorem sum_inflow (chain : List (Nat × Draw)) (q u : Nat → Rat) (l : List Nat) :
    (l.map fun t => u t * inflow chain q t).sum
      = (chain.map fun e => q e.1 * (l.map fun t => u t * e.2.chance t).sum).sum := by
  induction chain with
  | nil => simpa [inflow] using sum_mul 0 u l
  | cons e chain ih =>
    rw [List.map_cons, List.sum_cons, ← ih, ← Rat.one_mul (l.map fun t => u t * inflow chain q t).sum, ← sum_linear]
    congr 2
    grind [inflow]

/-- If `u` falls at every move but those from `home`, weights that a move keeps, and that vanish at `home`,
are nowhere positive: the total of `u` over their positive part would have to fall, and cannot. -/
theorem nowhere_positive {chain : List (Nat × Draw)} {q u : Nat → Rat} {home} (once : (chain.map (·.1)).Nodup)
    (bounded : ∀ s, 0 ≤ u s) (falls : ∀ e ∈ chain, e.1 = home ∨ 1 + e.2.mean u ≤ u e.1)
    (kept : ∀ t, q t = inflow chain q t) (none : q home = 0) (t : Nat) : q t ≤ 0 := by
  have ⟨r, part⟩ : ∃ r : Nat → Rat, ∀ s, r s = max (q s) 0 := ⟨_, fun _ => rfl⟩
  have nonneg s : 0 ≤ r s := by grind
  have fed t : r t ≤ inflow chain r t := by
    have := inflow_le (chain := chain) (p := q) (q := r) (by grind) t
    have := inflow_le (chain := chain) (p := fun _ => 0) (q := r) (by grind) t
    have := inflow_zero chain t
    have := kept t
    have := part t
    grind
  have before := sum_le (l := chain.map (·.1)) fun t _ => Rat.mul_le_mul_of_nonneg_left (fed t) (bounded t)
  have after := sum_le (l := chain) (g := fun e => 1 * (u e.1 * r e.1) + (-1) * r e.1)
    (f := fun e => r e.1 * ((chain.map (·.1)).map fun t => u t * e.2.chance t).sum) fun e mem => by
      rw [e.2.sum_chances u once]
      rcases falls e mem with same | less
      · have : r e.1 = 0 := by rw [part, same, none]; rfl
        simp [this, Rat.add_zero]
      · have := e.2.mean_le (f := fun t => if t ∈ chain.map (·.1) then u t else 0) (g := u)
          fun m _ => by split; exact Rat.le_refl; exact bounded _
        have := Rat.mul_le_mul_of_nonneg_left this (nonneg e.1)
        have := Rat.mul_le_mul_of_nonneg_left less (nonneg e.1)
        grind
  rw [← sum_inflow, sum_linear] at after
  rw [List.map_map (g := fun t => u t * r t), Function.comp_def] at before
  have zero := (sum_zero (l := chain) fun e _ => nonneg e.1).2 (by grind)
  have := inflow_le (chain := chain) (p := r) (q := fun _ => 0) (fun e mem => by simp [zero e mem]) t
  have := inflow_zero chain t
  have := fed t
  have := part t
  grind

theorem only_stationary {chain : List (Nat × Draw)} {p q u : Nat → Rat} {home} (once : (chain.map (·.1)).Nodup)
    (bounded : ∀ s, 0 ≤ u s) (falls : ∀ e ∈ chain, e.1 = home ∨ 1 + e.2.mean u ≤ u e.1)
    (hp : Stationary chain p) (hq : Stationary chain q) (visited : q home ≠ 0) : p = q := by
  have below {p q} (hp : Stationary chain p) (hq : Stationary chain q) t : q home * p t + -p home * q t ≤ 0 :=
    nowhere_positive (q := fun s => q home * p s + -p home * q s) once bounded falls
      (fun t => by rw [inflow_linear, ← show p t = inflow chain p t from hp.2.2 t,
        ← show q t = inflow chain q t from hq.2.2 t]) (by grind) t
  have ratio t : q home * p t = p home * q t := by have := below hp hq t; have := below hq hp t; grind
  have total := sum_mul (q home) (fun e => p e.1) chain
  simp only [ratio, sum_mul] at total
  rw [show (chain.map fun e => p e.1).sum = 1 from hp.2.1,
    show (chain.map fun e => q e.1).sum = 1 from hq.2.1] at total
  funext t
  have := ratio t
  grind

/-- Each move, with the weight that it carries. Here `V s / scale` is the share of state `s`. -/
noncomputable def Witness.flows (c : Witness) (chain : List (Nat × Draw)) : List (Nat × Nat) :=
  chain.rec [] fun e _ later =>
    e.2.moves.rec later fun m _ rest => (Nat.mul (Nat.div (c.V e.1) e.2.outOf) m.1, m.2) :: rest

noncomputable def arriving (t : Nat) (flows : List (Nat × Nat)) : Nat :=
  dot (fun s => (Nat.beq s t).rec 0 1) flows

/-- Deal the flows into three piles: those to states below `key`, to `key`, and above. Then go on to `next`. -/
noncomputable def deal (key : Nat) (next : (low own high : List (Nat × Nat)) → Bool) (flows : List (Nat × Nat)) :
    (low own high : List (Nat × Nat)) → Bool :=
  flows.rec next fun m _ rest low own high => (Nat.ble key m.2).rec (rest (m :: low) own high)
    ((Nat.ble m.2 key).rec (rest low own (m :: high)) (rest low (m :: own) high))

/-- Each state receives its own weight. The flows are dealt out down the tree, in `log size` passes. -/
noncomputable def Table.receives (table : Table) (size : Nat) : List (Nat × Nat) → Bool :=
  table.rec (·.isEmpty) fun key v _ _ _ left right flows =>
    deal key (fun low own high => Nat.blt key size && Nat.beq (arriving key own) v && left low && right high)
      flows [] [] []

theorem arriving_cons (t m l) : arriving t (m :: l) = (if m.2 = t then m.1 else 0) + arriving t l := by
  show m.1 * (Bool.rec 0 1 (Nat.beq m.2 t) : Nat) + arriving t l = _
  cases h : Nat.beq m.2 t
  · simp [Nat.ne_of_beq_eq_false h]
  · simp [Nat.eq_of_beq_eq_true h]

theorem dealt {key next flows low own high} (h : deal key next flows low own high) :
    ∃ a b c, next a b c ∧ arriving key b = arriving key own + arriving key flows ∧ ∀ t,
      (t < key → arriving t a = arriving t low + arriving t flows) ∧
      (key < t → arriving t c = arriving t high + arriving t flows) := by
  induction flows generalizing low own high with
  | nil => exact ⟨low, own, high, h, rfl, fun _ => ⟨fun _ => rfl, fun _ => rfl⟩⟩
  | cons m l ih =>
    have h : (Bool.rec (deal key next l (m :: low) own high) (Bool.rec (deal key next l low own (m :: high))
      (deal key next l low (m :: own) high) (Nat.ble m.2 key)) (Nat.ble key m.2) : Bool) = true := h
    have above := Nat.ble_eq (x := key) (y := m.2)
    have below := Nat.ble_eq (x := m.2) (y := key)
    cases x : Nat.ble key m.2 <;> cases y : Nat.ble m.2 key <;> simp only [x, y] at h above below
    all_goals
      have ⟨a, b, c, passes, same, rest⟩ := ih h
      simp only [arriving_cons] at same rest ⊢
      exact ⟨a, b, c, passes, by grind, fun t => by have := rest t; grind⟩

theorem Table.received {table : Table} {size flows} (h : table.receives size flows) (t : Nat) :
    (table.get t).2.1 = arriving t flows ∧ (size ≤ t → (table.get t).2.1 = 0) := by
  induction table generalizing flows with
  | nil => exact ⟨by rw [List.isEmpty_iff.1 h]; rfl, fun _ => rfl⟩
  | node key v u left right lower higher =>
    have ⟨low, own, high, h, same, rest⟩ := dealt h
    have h : (Nat.blt key size && Nat.beq (arriving key own) v && left.receives size low
      && right.receives size high) = true := h
    simp only [Bool.and_eq_true, Nat.blt_eq, Nat.beq_eq] at h
    simp only [show ∀ t, arriving t [] = 0 from fun _ => rfl, Nat.zero_add] at same rest
    rw [show (Table.node key v u left right).get t
      = (Nat.ble key t).rec (left.get t) ((Nat.ble t key).rec (right.get t) (true, v, u)) from rfl]
    cases a : Nat.ble key t
    · rw [← (rest t).1 (by grind [Nat.ble_eq])]
      exact lower h.1.2
    · cases b : Nat.ble t key
      · rw [← (rest t).2 (by grind [Nat.ble_eq])]
        exact higher h.2
      · obtain rfl : t = key := by grind [Nat.ble_eq]
        exact ⟨h.1.1.2.symm.trans same, by omega⟩

theorem Witness.arriving_flows {c : Witness} {chain : List (Nat × Draw)}
    (h : ∀ e ∈ chain, 0 < e.2.outOf ∧ c.V e.1 / e.2.outOf * e.2.outOf = c.V e.1) (t : Nat) :
    arriving t (c.flows chain) = inflow chain (c.V ·) t := by
  induction chain with
  | nil => rfl
  | cons e chain ih =>
    have row (k : Nat) (moves later : List (Nat × Nat)) :
        (arriving t (moves.rec later fun m _ rest => (Nat.mul k m.1, m.2) :: rest) : Rat)
          = k * (moves.map fun m => (m.1 : Rat) * if m.2 = t then 1 else 0).sum + arriving t later := by
      induction moves with
      | nil => simp [Rat.zero_add]
      | cons m l ih =>
        simp only [arriving_cons, Rat.natCast_add, ih, List.map_cons, List.sum_cons]
        split <;> grind [Nat.mul_eq]
    have ⟨positive, whole⟩ := h e (by simp)
    have positive := Rat.natCast_pos.2 positive
    have whole := congrArg (Nat.cast : Nat → Rat) whole
    refine (row (c.V e.1 / e.2.outOf) e.2.moves (c.flows chain)).trans ?_
    rw [ih (by grind)]
    simp only [inflow, List.map_cons, List.sum_cons, ← whole, Rat.natCast_mul, Draw.chance, Draw.mean]
    grind

/-- The weight splits into whole numbers, and `W` falls at every move but those from `home`. -/
noncomputable def Witness.balance (c : Witness) (home s : Nat) (d : Draw) : Bool :=
  d.within c.live && c.V s / d.outOf * d.outOf == c.V s && (s == home || d.atMost 1 c.W (c.W s))

/-- The weights are these shares, which add up to 1, and a move keeps them. -/
noncomputable def Witness.rests (c : Witness) (home : Nat) (chain : List (Nat × Draw)) (list : List Rat) : Bool :=
  0 < c.scale && c.V home != 0 && ((chain.map fun e => c.V e.1).sum : Nat) == c.scale
    && list == (List.range c.size).map (fun s => (c.V s : Rat) / c.scale) && c.table.receives c.size (c.flows chain)

theorem Witness.balance_sound {c : Witness} {home chain list} (h : Checked (c.balance home) 0 c.size chain)
    (rests : c.rests home chain list) : ∀ p, Stationary chain p ↔ p = shares list := by
  simp only [Witness.rests, Bool.and_eq_true, decide_eq_true_eq, beq_iff_eq, bne_iff_ne] at rests
  have ⟨⟨⟨⟨positive, visited⟩, total⟩, listed⟩, receives⟩ := rests
  have rows := every_iff.1 h.2.2
  simp only [Witness.balance, Bool.and_eq_true, Bool.or_eq_true, beq_iff_eq] at rows
  have positive : (0 : Rat) < c.scale := Rat.intCast_pos.2 positive
  have share : shares list = fun s => (c.scale : Rat)⁻¹ * c.V s := by
    funext s
    by_cases inside : s < c.size
    · simp [shares, listed, inside, Rat.div_def, Rat.mul_comm]
    · simp [shares, listed, inside, show c.V s = 0 from (Table.received receives s).2 (by omega)]
  have cast (l : List (Nat × Draw)) : (l.map fun e => (c.V e.1 : Rat)).sum = ((l.map fun e => c.V e.1).sum : Nat) := by
    induction l <;> simp_all
  have stationary : Stationary chain (shares list) := by
    rw [share]
    refine ⟨fun s => Rat.mul_nonneg (Rat.le_of_lt (Rat.inv_pos.2 positive)) Rat.natCast_nonneg, ?_, fun t => ?_⟩
    · refine (sum_mul _ (fun e => (c.V e.1 : Rat)) chain).trans ?_
      rw [cast, ← Rat.intCast_natCast, total]
      grind
    · have kept := c.arriving_flows (fun e mem => ⟨(Draw.within_iff.1 (rows e mem).1.1).1.1, (rows e mem).1.2⟩) t
      rw [← (Table.received receives t).1] at kept
      have := inflow_linear chain (c.scale : Rat)⁻¹ 0 (c.V ·) (c.V ·) t
      simp only [Rat.zero_mul, Rat.add_zero, ← kept] at this
      exact this.symm
  refine fun p => ⟨fun hp => ?_, fun same => same ▸ stationary⟩
  refine only_stationary (u := (c.W ·)) (home := home) (h.2.1 ▸ List.nodup_range') (fun _ => Rat.natCast_nonneg)
    (fun e mem => (rows e mem).2.imp_right (Draw.of_atMost (rows e mem).1.1)) hp stationary ?_
  have : (c.V home : Rat) ≠ 0 := by simpa using visited
  rw [share]
  grind
