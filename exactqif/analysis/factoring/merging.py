"""Dropping outputs that never occur and merging those with one posterior, which changes no analyst's gain."""

from flint import fmpq, fmpq_mat, fmpz

from exactqif.analysis.factoring.matrices import ONE, ZERO, scatter


class Merged:
    """A channel with no zero column and no two proportional ones."""

    def __init__(self, channel: fmpq_mat) -> None:
        columns = channel.transpose().tolist()
        self.masses = [sum(column, ZERO) for column in columns]
        groups: dict[tuple[tuple[fmpz, fmpz], ...], list[int]] = {}
        for y, (column, mass) in enumerate(zip(columns, self.masses)):
            if mass:
                posterior = (entry / mass for entry in column)
                groups.setdefault(tuple((entry.p, entry.q) for entry in posterior), []).append(y)
        self.groups = list(groups.values())
        self.unchanged = len(self.groups) == len(columns)
        self.matrix = channel
        if not self.unchanged:
            merged = [[sum(row, ZERO) for row in zip(*(columns[y] for y in group))] for group in self.groups]
            self.matrix = fmpq_mat(merged).transpose()

    def restore_rows(self, witness: fmpq_mat) -> fmpq_mat:
        """From a witness that starts at the merged channel to one that starts at the original."""
        if self.unchanged:
            return witness
        rows = [scatter([ONE], [0], witness.ncols())] * len(self.masses)
        for group, row in zip(self.groups, witness.tolist()):
            for y in group:
                rows[y] = row
        return fmpq_mat(rows)

    def restore_columns(self, witness: fmpq_mat) -> fmpq_mat:
        """From a witness that ends at the merged channel to one that ends at the original."""
        if self.unchanged:
            return witness
        columns: list[list[fmpq]] = [[ZERO] * witness.nrows()] * len(self.masses)
        for group, column in zip(self.groups, witness.transpose().tolist()):
            total = sum((self.masses[z] for z in group), ZERO)
            for z in group:
                share = self.masses[z] / total
                columns[z] = [share * entry for entry in column]
        return fmpq_mat(columns).transpose()
