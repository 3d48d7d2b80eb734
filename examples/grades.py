import re


def average(marks: list[float]) -> float:
    return sum(marks) / len(marks)


def course(label: str) -> str:
    return re.match(r"([A-Z]+)-\d+", label).group(1)


def grade(mark: float) -> str:
    if not 0 <= mark <= 100:
        raise ValueError("a mark is from 0 to 100")
    return "pass" if mark >= 50 else "fail"
