"""How well the top columns predict patients who took no part in choosing them."""
