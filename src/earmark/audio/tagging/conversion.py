"""Turn an image transformer into an AST, as Gong, Chung & Glass (2021, section 2.2) did."""

from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import interpolate
from transformers import ASTConfig, ASTModel

IMAGE_MODELS = ("vit", "deit")
FRAMES, STRIDE = 1024, 10

_SHARED = (
    *("hidden_size", "num_hidden_layers", "num_attention_heads", "intermediate_size"),
    *("hidden_act", "layer_norm_eps", "qkv_bias", "patch_size"),
)


def audio_config(image: Any, *, frames: int | None = None, stride: int | None = None) -> ASTConfig:
    """An AST of the same size as the image transformer whose config is given."""
    step = stride or STRIDE
    settings = {key: getattr(image, key) for key in _SHARED}
    return ASTConfig(**settings, max_length=frames or FRAMES, frequency_stride=step, time_stride=step)


def _resized(grid: Tensor, *, axis: int, size: int) -> Tensor:
    """Cut from the middle where that is enough, else interpolate bilinearly."""
    if size <= grid.shape[axis]:
        return grid.narrow(axis, grid.shape[axis] // 2 - size // 2, size)
    shape = (size, grid.shape[3]) if axis == 2 else (grid.shape[2], size)
    stretched: Tensor = interpolate(grid, size=shape, mode="bilinear")
    return stretched


def convert(image: Any, config: ASTConfig) -> ASTModel:
    """An AST with the weights of a `ViTModel` or `DeiTModel`.

    The patch layer is averaged over the colours, and the grid of positions is resized. ViT has one
    summary token where AST has two, so it serves as both.
    """
    with torch.device("meta"):
        audio = ASTModel(config)
    weights = image.state_dict()
    patch_layer, positions = "embeddings.patch_embeddings.projection.weight", "embeddings.position_embeddings"
    weights[patch_layer] = weights[patch_layer].mean(dim=1, keepdim=True)
    weights.setdefault("embeddings.distillation_token", weights["embeddings.cls_token"].clone())

    patches = image.embeddings.patch_embeddings
    side, count = patches.image_size[0] // config.patch_size, patches.num_patches
    rows, columns = audio.embeddings.get_shape(config)  # type: ignore[no-untyped-call]
    grid = weights[positions][:, -count:].mT.unflatten(2, (side, -1))
    grid = _resized(_resized(grid, axis=3, size=columns), axis=2, size=rows)
    summary = weights[positions][:, :-count].expand(-1, 2, -1)
    weights[positions] = torch.cat([summary, grid.flatten(2).mT], dim=1)
    audio.load_state_dict(weights, assign=True)
    return audio
