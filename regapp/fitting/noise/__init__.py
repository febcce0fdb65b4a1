"""The scatter about a curve: how large it is, how it changes along the curve, and whether neighbours share it."""
