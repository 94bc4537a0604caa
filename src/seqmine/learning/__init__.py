"""Clustering, prediction and multiple alignment, each written once against the measure and model interfaces."""
