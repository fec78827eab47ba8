"""Welper: approximation, estimation and optimization errors for a deep neural network."""
