"""The experiment of Kim et al., Table I."""
