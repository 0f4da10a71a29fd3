"""Time zones by name: those of RFC 5322, and other abbreviations that have one meaning."""

_ZONES_BY_HOURS = {
    -10: "HST", -9: "AKST", -8: "PST AKDT", -7: "PDT MST", -6: "MDT CST", -5: "CDT EST", -4: "EDT",
    0: "UT UTC GMT WET", 1: "WEST CET MET MEZ", 2: "CEST MEST MESZ EET SAST", 3: "EEST MSK", 8: "HKT SGT AWST",
    9: "JST KST", 10: "AEST", 11: "AEDT", 12: "NZST", 13: "NZDT",
}  # fmt: skip
ZONES = {zone: hours for hours, zones in _ZONES_BY_HOURS.items() for zone in zones.split()}
