from dataclasses import dataclass, field
from decimal import Decimal
from enum import Enum


class Tier(Enum):
    BASIC = "basic"
    GOLD = "gold"


def discount(price: float, vip: bool = False) -> float:
    if price < 0:
        raise ValueError("a price cannot be negative")
    return price * 0.9 if vip else price


@dataclass
class Cart:
    tier: Tier
    prices: list[Decimal] = field(default_factory=list)

    def add(self, price: Decimal) -> None:
        self.prices.append(price)

    def average(self) -> Decimal:
        return sum(self.prices, Decimal(0)) / len(self.prices)


def shipping(grams: int, tier: Tier) -> int:
    if tier is Tier.GOLD or grams <= 500:
        return 0
    return 4 + grams // 1000
