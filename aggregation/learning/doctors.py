"""Simulated doctors, for the diagnosis experiment when no real diagnoses are at hand."""

from __future__ import annotations

import numpy as np
import pandas as pd


def simulated_doctors(
    doctors: int = 40, cases: int = 108, *, prevalence: float = 0.25, seed: int = 0
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Simulated diagnoses with four levels of confidence, and their questions.

    A signal-detection model: each case shows more or less clearly what it is, and each doctor sees
    that through their own noise, with their own threshold and their own readiness to feel sure.
    """
    random = np.random.default_rng(seed)
    ill = random.permutation(cases) < round(prevalence * cases)
    signs = np.where(ill, 1.0, -1.0) + random.normal(0, 0.65, cases)
    noise = random.lognormal(-0.3, 0.35, doctors)
    seen = signs[:, None] + random.normal(random.normal(0, 0.3, doctors), noise, (cases, doctors))
    felt = np.abs(seen) * random.lognormal(0, 0.3, doctors) / np.sqrt(noise)
    names = [f"case{number}" for number in range(cases)]
    responses = pd.DataFrame(
        {
            "question": np.repeat(names, doctors),
            "participant": np.tile([f"doctor{number}" for number in range(doctors)], cases),
            "answer": np.where(seen > 0, "malignant", "benign").ravel(),
            "confidence": 0.55 + 0.15 * np.digitize(felt, [0.5, 1.1, 1.9]).ravel().clip(0, 3),
            "source": "simulated",
        }
    )
    truth = np.where(ill, "malignant", "benign")
    asked = {"question": names, "kind": "choice", "truth": truth, "positive": "malignant"}
    return responses.round({"confidence": 2}), pd.DataFrame(asked)
