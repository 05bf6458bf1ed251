"""Numbers as people write them in a sentence."""


def figure(value: float) -> str:
    """A number to three significant digits, without an exponent where people would write none."""
    return f"{value:,.0f}" if 100 <= abs(value) < 1e12 else f"{value + 0.0:.3g}"


def percent(share: float) -> str:
    """A share to two significant digits, with more where it would otherwise read as all."""
    digits = next((digits for digits in (2, 3, 4, 5) if float(f"{share:.{digits}g}") < 1), 3)
    return f"{float(f'{100 * share:.{digits}g}'):g}%"


def significant(value: float, digits: int) -> str:
    """A value from the table to so many digits, but with all that stand before its point."""
    whole = len(f"{abs(value):.0f}")
    return f"{value + 0.0:.{max(digits, whole) if whole < 10 else digits}g}"
