import onnx


def assert_is_safe_int8(graph):
    """Without VNNI, two products of a pixel and a weight are added in 16 bits."""
    graph = onnx.load_from_string(graph).graph
    weights = {node.input[3] for node in graph.node if node.op_type == "QLinearConv"}
    arrays = [onnx.numpy_helper.to_array(one) for one in graph.initializer if one.name in weights]
    assert arrays and 2 * 255 * max(abs(array.astype(int)).max() for array in arrays) < 2**15
