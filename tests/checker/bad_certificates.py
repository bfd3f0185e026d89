"""Certificates that must be rejected, each with the condition that it breaks."""

from tests.checker.builders import (
    ABSENT,
    VALID,
    capacity,
    cascade,
    certificate,
    changed,
    count,
    delta,
    epsilon,
    growth,
    histogram,
    identity,
    kron,
    krr,
    lifted,
    matrix,
    power,
    refinement,
    separation,
    table,
    total,
    utility,
    with_value,
    witness,
)

SHARP, BLUNT, BLIND = krr(2, 3), krr(2, 2), matrix("1; 1")  # SHARP ⊑ BLUNT ⊑ BLIND, and never the reverse
BLURRING, SHARPENING, KEEPING = witness("5/6 1/6; 1/6 5/6"), witness("5/4 -1/4; -1/4 5/4"), witness("1 0; 0 1")
BLUNT_BELOW_SHARP = separation("1/2 1/2", "1 0; 0 1", "2/3", "3/4")
ONLY_MAX = VALID["refinement-hull"]  # refined in the max order and not in the average order
ALL_EPS, ALL_N, NOTHING_MORE = {"root": 1}, {"from": 1, "onward": True}, {"rule": "postprocessor"}
FADING = matrix([["1/(exp(eps))", "(exp(eps) - 1)/(exp(eps))"], ["0", "1"]])  # a larger eps tells less

# FINDS_A and REORDERED are one channel. FINDS_B has the rows of FINDS_A and the labels of REORDERED.
FINDS_A = matrix("0 1; 1 0; 1 0", "abc")
REORDERED, FINDS_B = matrix("1 0; 0 1; 1 0", "bac"), matrix("0 1; 1 0; 1 0", "bac")

SUM_REFUTATION = growth(2, [[2, 0, 0], [1, 1, 0], [1, 0, 1], [0, 2, 0], [0, 1, 1], [0, 0, 2]], "-1 1 3 -3 1 -1")
COUNT_REFUTATION = growth(1, [[1, 0], [0, 1]], "1 -2")


def counted(person, people=1, **known):
    return count(power(person, people, **known), 1)


def sums(people, **known):
    return [total(power(krr(3, ratio), people, **known), 0, 1, 2) for ratio in (3, 2)]


def monotonicity(family, holds, scope, evidence):
    return certificate({"kind": "monotonicity", "family": family, "eps": scope, "holds": holds}, evidence)


def distance(a, b, value, gain, rows):
    prior = [f"1/{len(a.get('values') or a['rows'])}"] * len(a.get("values") or a["rows"])
    claim = {"kind": "distance", "a": a, "b": b, "prior": prior, "distance": value}
    return certificate(claim, {"gain": table(gain), "witness": table(rows) if isinstance(rows, str) else rows})


def optimal(least, mechanism, multipliers, channel=BLUNT, holds=False, adjacency="all"):
    """Under the adjacency all, the least loss is 1/4."""
    claim = {"kind": "optimal", "channel": channel, "prior": ["1/2", "1/2"], "loss": table("0 1; 1 0")}
    claim |= {"adjacency": adjacency, "ratio": "3", "least_loss": least, "holds": holds}
    return certificate(claim, {"mechanism": table(mechanism), "multipliers": multipliers})


def equality(a, b, **scope):
    return certificate({"kind": "equality", "a": a, "b": b, **scope, "holds": True}, {"rule": "every-entry"})


def left_inverse(a, b, rows):
    claim = {"kind": "left-inverse", "a": a, "b": b, "postprocessor": identity(2), "witness": rows["witness"]}
    return certificate(claim | {"left_inverse": KEEPING["witness"], "outcome": "holds"}, {"rule": "products"})


def prices(amount):
    return [[[0, 1], 0, amount], [[1, 0], 1, amount]]


RANDOMISED, EVEN = "3/4 1/4; 1/4 3/4", "1/2 1/2"

# The claim is false, and only the named condition stands in the way.
AT_LEAST_ONE = {"kind": "table", "source": counted(identity(2), 2, known=[["1", 1]])}
AT_LEAST_ONE |= {"outputs": ["0", "1"], "results": ["0", "1", "1"]}
PEAKS_IN_THE_MIDDLE = total(power(matrix("1/4 1/2 1/4; 7/16 1/8 7/16"), 2), 0, 1, 2)

FALSE_CLAIMS = [
    ("E3", epsilon(PEAKS_IN_THE_MIDDLE, "all", "16", "person", ["0", "1"], "0")),
    ("F2", refinement(SHARP, BLUNT, "false", BLURRING)),
    ("C1", capacity(matrix("1 0; 0 1", "aa"), "2")),
    ("C2", capacity(matrix("2 -1"))),
    ("C2", capacity(matrix("1/2 1/4"), "3/4")),
    ("C3", capacity(krr(2, "1/2"), "4/3")),
    ("C4", equality(krr("ab", 2), krr("xy", 2))),
    ("C4", refinement(SHARP, cascade(SHARP, krr(3, 2)), True, NOTHING_MORE)),
    (
        "C5",
        refinement(*(power(each, 2, known=[["1", 3]]) for each in (SHARP, BLUNT)), True, lifted("person", BLURRING)),
    ),
    ("C6", refinement(counted(BLUNT, "n"), counted(SHARP, "n"), True, lifted("multisets", witness("1")), n=ALL_N)),
    ("C7", capacity(krr(2, 2) | {"kind": "over_truncated_geometric", "size": 1})),
    ("C8", refinement(total(SHARP, 0), total(SHARP, 0), True, NOTHING_MORE)),
    ("C9", capacity({"kind": "hidden_choice", "first": SHARP, "second": SHARP, "p": "2"}, "3/2")),
    ("N1", equality(krr(2, "exp(eps/2)"), krr(2, 1), eps=ALL_EPS)),
    ("N1", capacity(BLIND, "1/2/3")),
    ("N2", refinement(BLUNT, SHARP, True, witness("5/4 1/(-4); 1/(-4) 5/4"))),
    ("N2", equality(matrix([["(exp(eps) - 1)/(exp(eps) - 1)"]]), matrix("1"), eps=ALL_EPS)),
    (
        "N3",
        refinement(
            *[matrix([["2 - exp(eps)", "exp(eps) - 1"]])] * 2,
            True,
            NOTHING_MORE | {"lemmas": [{"polynomial": "2 - exp(eps)", "cuts": ["v", 1, 1, None, None]}]},
            eps=ALL_EPS,
        ),
    ),
    ("N4", changed("equality-one-entry", {"claim.a": krr(2, "exp(eps)"), "claim.b": BLUNT, "claim.eps": ALL_EPS})),
    ("S1", monotonicity(krr(2, "exp(eps)"), False, {"root": 1, "at": ["2", "3"]}, BLUNT_BELOW_SHARP)),
    ("S1", refinement(SHARP, BLUNT, True, BLURRING, eps={"root": 1, "at": ["1/2"]})),
    ("S2", monotonicity(FADING, True, {"root": 1, "at": ["2", "2"]}, KEEPING)),
    ("R1", refinement(BLUNT, SHARP, True, SHARPENING)),
    (
        "R1",
        changed("refinement-hull", {"claim.order": "average", "evidence": witness(ONLY_MAX["evidence"]["weights"])}),
    ),
    ("R2", refinement(BLUNT, SHARP, True, KEEPING)),
    ("R5", refinement(SHARP, SHARP, False, separation(EVEN, "1 0; 0 1", "3/4", "3/4"))),
    ("O1", refinement(BLUNT, SHARP, True, {"rule": "hull", "weights": SHARPENING["witness"]}, "max")),
    ("O2", refinement(BLUNT, SHARP, True, {"rule": "hull", "weights": KEEPING["witness"]}, "max")),
    ("O3", refinement(SHARP, BLUNT, False, {"rule": "outside", "combination": ["1", "1"]}, "max")),
    ("O4", refinement(SHARP, BLUNT, False, {"rule": "outside", "combination": ["0", "0"]}, "max")),
    ("O5", refinement(BLUNT, SHARP, True, {"rule": "every-pair"}, "privacy")),
    ("O6", refinement(SHARP, SHARP, False, {"rule": "one-pair", "rows": [0, 1]}, "privacy")),
    ("P1", refinement(*sums(2, known=[["0", 1]]), False, SUM_REFUTATION)),
    ("P1", utility(counted(SHARP, 2), EVEN, "bayes", "1/4", "9/16", "person", each_person=True)),
    ("P2", refinement(counted(FINDS_A), counted(FINDS_B), True, lifted("multisets", KEEPING))),
    ("P2", refinement(counted(FINDS_A), counted(REORDERED), False, growth(1, [[0, 1, 0], [0, 0, 1]], "1 -1"))),
    (
        "P2",
        refinement(
            counted(FINDS_A),
            counted(REORDERED),
            False,
            lifted("datasets", separation(EVEN, "1 0; 0 1", "1/2", "1"), datasets=[[0, 1, 0], [0, 0, 1]]),
        ),
    ),
    (
        "P2",
        refinement(
            *(cascade(identity("abc"), each) for each in (matrix("0 1; 1 0; 1 0"), matrix("1 0; 0 1; 1 0", "102"))),
            True,
            lifted("preprocessor", KEEPING),
        ),
    ),
    ("P2", refinement(kron(SHARP), kron(SHARP, SHARP), True, {"rule": "factors", "each": [KEEPING]})),
    ("P2", changed("anomaly-fails", {"claim.b": krr("10", 3)})),
    (
        "P3",
        refinement(
            counted(SHARP),
            counted(BLUNT),
            False,
            lifted("datasets", separation("1", "1", "1/4", "1/3"), datasets=[[0, 0]]),
        ),
    ),
    ("P4", refinement(counted(BLUNT), cascade(counted(SHARP), BLIND), False, COUNT_REFUTATION)),
    ("P5", refinement(*sums(1), False, SUM_REFUTATION)),
    ("P6", refinement(counted(SHARP), counted(BLUNT), False, growth(1, [[1, 0]], "1"))),
    ("P7", refinement(counted(SHARP), counted(BLUNT), False, growth(1, [[1, 0]], "-1"))),
    ("P8", refinement(*sums(2), True, lifted("person", witness("3/4 1/8 1/8; 1/8 3/4 1/8; 1/8 1/8 3/4")))),
    ("P8", refinement(histogram(power(SHARP, 2)), power(SHARP, 2), True, lifted("person", KEEPING))),
    ("P9", refinement(cascade(krr(2, 1), SHARP), cascade(identity(2), BLUNT), True, lifted("preprocessor", BLURRING))),
    ("P9", monotonicity(cascade(FADING, identity(2)), True, ALL_EPS, lifted("preprocessor", KEEPING))),
    ("P10", refinement(BLUNT, SHARP, True, NOTHING_MORE)),
    ("P10", refinement(cascade(SHARP, BLUNT), SHARP, True, NOTHING_MORE)),
    ("P10", monotonicity(FADING, True, ALL_EPS, NOTHING_MORE)),
    (
        "P11",
        refinement(
            *(counted(matrix("1 0; 0 1; 1/2 1/2"), 2, known=[[value, 1]]) for value in "20"),
            True,
            lifted("person", KEEPING),
        ),
    ),
    (
        "E4",
        epsilon(
            total(power(matrix("1/4 1/2 1/4; 2/5 1/5 2/5"), 2), 0, 1, 2), "hamming", "5/2", "person", ["0", "1"], "1"
        ),
    ),
    ("E5", changed("epsilon-line", {"claim.ratio": "4"})),
    ("E5", changed("epsilon-line", {"claim.ratio": "inf"})),
    ("E6", changed("epsilon-person-all", {"claim.adjacency": [["00", "01"]]})),
    ("D1", delta(SHARP, "all", "1/2", "5/8", "rows", ["0", "1"], ["0"])),
    ("D2", changed("delta-rows", {"claim.delta": "1/4"})),
    ("D4", changed("delta-person", {"claim.adjacency": "all"})),
    ("U1", utility(SHARP, "1 1", "bayes", "1", "3/2")),
    ("U1", utility(identity(2), "2 -1", "bayes", "2", "2")),
    (
        "U2",
        utility(
            count({"kind": "parallel", "first": identity(2), "second": identity(2)}, 1),
            *(EVEN, "zero-one", "1/2", "0"),
            target="query",
        ),
    ),
    ("U3", utility(identity(["0", "1e1"]), EVEN, "absolute", "5", "0")),
    ("U4", utility(power(SHARP, 2), EVEN, "zero-one", "1/4", "1/16", "person", each_person=True)),
    ("U5", utility(SHARP, EVEN, "bayes", "1/3", "3/4")),
    ("U5", utility(SHARP, EVEN, "bayes", "1/2", "2/3")),
    ("U6", capacity(SHARP, "2")),
    ("U7", utility(kron(identity(2), identity("ab")), EVEN, "bayes", "1/4", "1", each_person=True)),
    ("U8", utility(identity(2), EVEN, "guessing", "3/2", "1", guess="reported")),
    ("A1", changed("anomaly-fails", {"claim.ratios.1": "4"})),
    ("A2", changed("anomaly-fails", {"claim.values.1": "1/2"})),
    ("A3", changed("anomaly-fails", {"claim.holds": True})),
    ("G1", distance(BLIND, SHARP, "1", "2 -2; -2 2; 0 0", "0 0")),
    ("G2", distance(BLIND, SHARP, "1", "1 -3; -3 1", "0 0")),
    ("G3", distance(BLIND, SHARP, "1", "0 0", "0 0")),
    ("G4", distance(BLUNT, SHARP, "0", "0 0", SHARPENING["witness"])),
    ("G5", distance(ONLY_MAX["claim"]["a"], ONLY_MAX["claim"]["b"], "0", "0 0 0", ONLY_MAX["evidence"]["weights"])),
    ("G6", distance(BLIND, SHARP, "0", "0 0", EVEN)),
    ("G7", distance(BLIND, SHARP, "0", "0 0", "0 0")),
    ("M1", optimal("0", "0 0; 0 0", [])),
    ("M2", optimal("0", "1 0; 0 1", [])),
    ("M3", optimal("0", RANDOMISED, [])),
    ("M4", optimal("1/4", RANDOMISED, prices("1/8"), adjacency=[["0", "0"]])),
    ("M5", optimal("1/3", "2/3 1/3; 1/3 2/3", [[[1, 0], 0, "-1/18"], [[0, 1], 1, "-1/18"]], holds=True)),
    ("M6", optimal("1/3", "2/3 1/3; 1/3 2/3", [], holds=True)),
    ("M7", optimal("1/4", RANDOMISED, prices("1/8"), channel=identity(2))),
    ("M8", optimal("1/4", RANDOMISED, prices("1/8"), holds=True)),
    ("Q1", equality(SHARP, BLUNT)),
    ("Q2", changed("equality-one-entry", {"claim.b": krr(3, 2)})),
    ("L1", left_inverse(identity(2), matrix("1 0; 0 1", outputs="10"), KEEPING)),
    ("L2", with_value(left_inverse(BLUNT, SHARP, SHARPENING), ["claim", "outcome"], "negative")),
    ("L3", left_inverse(BLUNT, SHARP, KEEPING)),
    ("L4", changed("left-inverse-negative", {"claim.outcome": "holds"})),
]

# These conditions hold the evidence to what it shows a reader. The checker's verdict never rests on them.
WRONG_EVIDENCE = [
    ("F3", changed("refinement-one-pair", {"evidence.rows": [False, True]})),
    ("R3", refinement(BLUNT, SHARP, False, separation("1 1", "1 0; 0 1", "4/3", "3/2"))),
    ("R4", refinement(BLUNT, SHARP, False, BLUNT_BELOW_SHARP | {"vulnerability_a": "1/2"})),
    ("R4", refinement(BLUNT, SHARP, False, BLUNT_BELOW_SHARP | {"vulnerability_b": "1"})),
    ("E1", epsilon(krr(3, 2), "line", "2", "rows", ["0", "2"], "0")),
    ("E2", epsilon(matrix("3/4 1/4 0; 1/4 3/4 0"), "all", "3", "rows", ["0", "1"], "2")),
    ("E3", changed("epsilon-line", {"evidence.output": "2"})),
    ("D3", changed("delta-rows", {"evidence.event": []})),
]

# Without the named condition there would be nothing to compute with.
SENSELESS = [
    ("F2", changed("distance", {"evidence": ["gain", "witness"]})),
    ("F2", changed("refinement-witness", {"evidence.witness": ABSENT})),
    ("F2", changed("refinement-witness", {"evidence.witness.2": ABSENT})),
    ("F2", changed("refinement-separation", {"evidence.gain": []})),
    ("F2", changed("refinement-all-eps", {"claim.eps.at": None})),
    ("F2", capacity(power(SHARP, 1, known=None), "3/2")),
    ("F3", changed("delta-rows", {"evidence.event": ["0", "7"]})),
    ("F3", changed("utility-table", {"claim.channel.results.0": "7"})),
    ("C7", capacity(krr(2, 2) | {"kind": "subset_selection", "size": 3})),
    ("C1", epsilon(power(identity(["a,b", "(a", "b)"]), 3), "all", "inf", "rows", ["", ""], "")),
    ("N2", refinement(BLUNT, SHARP, True, witness("0/(0) 0/(0); 0/(0) 0/(0)"))),
    ("P1", refinement(SHARP, BLUNT, True, lifted("person", BLURRING))),
    ("P1", epsilon(counted(SHARP, 2, known=[["0", 1]]), "all", "3", "person", ["0", "1"], "0")),
    ("P2", refinement(power(FINDS_A, 1), power(REORDERED, 1), True, lifted("person", KEEPING))),
    # One person is known to have 1, so "is the count at least 1?" is always true, and both losses are 0.
    ("U2", utility(AT_LEAST_ONE, EVEN, "absolute", "1/2", "1/2", target="query")),
    # The two labels differ in no part, so they are not adjacent.
    ("C1", epsilon(matrix(RANDOMISED, ["10", "1,0"]), "hamming-labels", "3", "rows", ["10", "1,0"], "0")),
    ("U2", utility(SHARP, EVEN, "zero-one", "1/2", "1/4", target="query")),
    ("U2", changed("utility-table", {"claim.channel.source.person": matrix(RANDOMISED, "ab")})),
]
