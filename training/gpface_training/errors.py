"""What a user can put right when training fails."""

from gpface.errors import GpfaceError


class DataError(GpfaceError):
    code = "bad_data"


class NoLabelColumnError(DataError):
    """`columns` are those that the table has instead."""

    def __init__(self, message: str, columns: list[str]) -> None:
        super().__init__(f"{message} Give --label one of: {', '.join(columns)}.")
        self.columns = columns


class ClusterError(GpfaceError):
    code = "cluster_unreachable"
