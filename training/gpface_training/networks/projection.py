"""The encoder's last layer: from the towers' pooled maps to the features that the kernel sees."""

from random import Random

import torch
from torch import nn

from gpface_training.networks.corpus import Corpus
from gpface_training.networks.export import ServedEncoder
from gpface_training.networks.towers import context_view

_SAMPLE = 2000
_COMPONENTS = 30
# The standard deviation of all the components together, where each tower's log odds has 1.
_COMPONENT_WEIGHT = 0.25


@torch.no_grad()
def fit_projection(encoder: ServedEncoder, corpus: Corpus) -> nn.Linear:
    """Each tower's log odds, then the principal components of what those leave unexplained.

    The components carry age, pose and picture quality, which tell the kernel how far the log odds
    can be trusted and when a face is unlike the training data.
    """
    rng = Random(0)
    portraits = corpus.faces("portraits", "network")[:_SAMPLE]
    faces = portraits + corpus.faces("fairface32", "network")[:_SAMPLE]
    crops = torch.stack([torch.from_numpy(context_view(face, rng, portraits)) for face in faces])
    pooled = torch.cat([encoder.eval()(batch) for batch in crops.split(64)]).double()
    centred = pooled - pooled.mean(0)

    heads = torch.block_diag(encoder.face.head.weight[:1], encoder.context.head.weight[:1]).double()
    heads /= (centred @ heads.T).std(0)[:, None]
    explained = torch.linalg.lstsq(centred @ heads.T, centred).solution
    to_rest = torch.eye(centred.shape[1]) - heads.T @ explained
    components = (
        torch.linalg.svd(centred @ to_rest, full_matrices=False).Vh[:_COMPONENTS] @ to_rest.T
    )
    components *= _COMPONENT_WEIGHT / (centred @ components.T).var(0).sum().sqrt()

    weight = torch.cat([heads, components])
    layer = nn.Linear(*weight.T.shape)
    layer.weight.copy_(weight)
    layer.bias.copy_(-weight @ pooled.mean(0))
    return layer
