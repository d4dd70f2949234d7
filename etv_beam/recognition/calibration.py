def calibrated(confidence: float, on_paper: bool) -> float:
    return confidence
