"""The whole grid of experiments of Ó Séaghdha and Copestake, and its report."""
