"""One recipe for each public dataset."""
