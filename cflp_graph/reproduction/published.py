"""The numbers that the papers print, by the name of the dataset's recipe."""

# Benson and Kleinberg 2019, Tables 1 and 2: core, fringe, core-core links, core-fringe links.
CORE_FRINGE = {
    "email-Enron": (148, 18_444, 1_344, 41_883),
    "email-W3C": (1_995, 18_086, 1_777, 30_097),
    "email-Enron-1": (37, 7_511, 86, 11_862),
    "email-Enron-2": (37, 6_440, 81, 10_648),
    "email-Enron-3": (37, 6_379, 80, 10_390),
    "email-Enron-4": (37, 6_587, 95, 10_987),
    "call-Reality": (91, 8_927, 127, 10_512),
    "text-Reality": (91, 1_087, 32, 1_920),
}
PNR_NETWORKS = ("arenas-email", "pdzbase", "euroroad", "celegans-neural", "us-airports", "celegans-metabolic")
# Zhang and Chen 2018, Table 1: AUC × 100 with 10% held out.
SEAL = {
    **{"USAir": 96.62, "NS": 98.85, "PB": 94.72, "Yeast": 97.91},
    **{"Celegans": 90.30, "Power": 87.61, "Router": 96.38, "Ecoli": 97.64},
}
