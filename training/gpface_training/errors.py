"""What a user can put right when training fails."""

from gpface.errors import GpfaceError


class DataError(GpfaceError):
    code = "bad_data"


class ClusterError(GpfaceError):
    code = "cluster_unreachable"
