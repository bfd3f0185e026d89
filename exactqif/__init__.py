"""An exact verifier for differential privacy and quantitative information flow."""

__version__ = "0.1.0"
