"""How numbers are written for people."""


def signed(amount: float, decimals: int = 2) -> str:
    return f"{amount:+z.{decimals}f}".replace("-", "−")
