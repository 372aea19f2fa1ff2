"""Exports one network of each supported family to ONNX, for comparing Convoy with ONNX Runtime.

usage: export_models.py FOLDER [NAME...]

Weights and batch-norm statistics are random, except in the two pretrained ResNets. Names that end
in _dynamo use PyTorch's newer exporter, which keeps the weights in an external file.
"""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import timm
import torch
import torchvision
from torch import nn


def block(inputs: int, outputs: int, kernel: int, stride: int = 1, act: Any = nn.SiLU) -> Any:
    conv = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs), act())


class UNet(nn.Module):
    """Two levels, one going up by transposed convolution and one by interpolation."""

    def __init__(self) -> None:
        super().__init__()
        sizes = [(3, 16), (16, 32), (32, 64), (64, 32), (48, 16)]
        self.blocks = nn.ModuleList(block(i, o, 3, act=nn.ReLU) for i, o in sizes)
        self.up = nn.ConvTranspose2d(64, 32, 2, 2)
        self.head = nn.Conv2d(16, 5, 1)

    def forward(self, x: Any) -> Any:
        top = self.blocks[0](x)
        middle = self.blocks[1](torch.max_pool2d(top, 2))
        x = self.up(self.blocks[2](torch.max_pool2d(middle, 2)))
        x = self.blocks[3](torch.cat([middle, x], 1))
        x = nn.functional.interpolate(x, top.shape[2:], mode="bilinear", align_corners=True)
        return self.head(self.blocks[4](torch.cat([top, x], 1))).softmax(1)


class Yolo(nn.Module):
    """A split-and-merge stage, pyramid pooling, a top-down path, and boxes decoded from anchors."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Sequential(block(3, 16, 3, 2), block(16, 32, 3, 2), block(32, 48, 3, 2))
        self.inner = nn.Sequential(block(24, 24, 3), block(24, 24, 3))
        self.merge, self.down = block(72, 48, 1), block(48, 64, 3, 2)
        self.pyramid = block(192, 64, 1)
        self.heads = nn.ModuleList(nn.Conv2d(n, 4 * 8 + 7, 1) for n in (112, 64))

    def forward(self, x: Any) -> Any:
        left, right = self.stem(x).chunk(2, 1)
        fine = self.merge(torch.cat([left, right, right + self.inner(right)], 1))
        pools = [self.down(fine)]
        pools += [torch.max_pool2d(pools[0], size, 1, size // 2) for size in (5, 9)]
        coarse = self.pyramid(torch.cat(pools, 1))
        fine = torch.cat([nn.functional.interpolate(coarse, scale_factor=2.0), fine], 1)
        maps = [head(level) for head, level in zip(self.heads, (fine, coarse), strict=True)]
        cells = [
            torch.stack(torch.meshgrid([torch.arange(n) for n in m.shape[2:]], indexing="ij"))
            for m in maps
        ]
        anchors = torch.cat([cell.flatten(1) for cell in cells], 1) + 0.5
        bins, scores = torch.cat([m.flatten(2) for m in maps], 2).split([32, 7], 1)
        sides = (bins.view(1, 4, 8, -1).softmax(2) * torch.arange(8.0).view(8, 1)).sum(2)
        return torch.cat([anchors - sides[:, :2], anchors + sides[:, 2:]], 1), scores.sigmoid()


def vision(name: str, **settings: Any) -> Callable[[], Any]:
    return lambda: torchvision.models.get_model(name, **settings)


NETWORKS: dict[str, Callable[[], Any]] = {
    "resnet18_pretrained": lambda: timm.create_model("resnet18.a1_in1k", pretrained=True),
    "resnet50_pretrained": lambda: timm.create_model("resnet50.a1_in1k", pretrained=True),
    "resnet18_dynamo": vision("resnet18"),
    "resnext": vision("resnext50_32x4d"),
    "vgg": vision("vgg11_bn"),
    "densenet": vision("densenet121"),
    "inception": vision("inception_v3", init_weights=False, aux_logits=False, transform_input=True),
    "mobilenet_v2": vision("mobilenet_v2"),
    "mobilenet_v3": vision("mobilenet_v3_small"),
    "efficientnet_dynamo": vision("efficientnet_b0"),
    "shufflenet": vision("shufflenet_v2_x1_0"),
    "convnext": vision("convnext_tiny", layer_scale=0.5),
    "convnext_dynamo": lambda: timm.create_model("convnextv2_atto"),
    "unet": UNet,
    "yolo": Yolo,
    "yolo_dynamo": Yolo,
    "lraspp": vision("lraspp_mobilenet_v3_large", weights_backbone=None),
    "eca_resnet": lambda: timm.create_model("ecaresnet26t"),
    "ghostnet": lambda: timm.create_model("ghostnet_050"),
    "mobilevit": lambda: timm.create_model("mobilevit_xxs"),
    "resnet_groupnorm": lambda: timm.create_model("resnet18", norm_layer="groupnorm"),
    "tf_efficientnet": lambda: timm.create_model("tf_efficientnet_lite0"),
}


def randomise(network: Any, example: Any) -> None:
    """Takes the statistics from a real pass, so that the signal neither dies nor explodes."""
    for layer in network.modules():
        if isinstance(layer, nn.BatchNorm2d):
            layer.momentum = 1.0
            nn.init.uniform_(layer.weight, 0.3, 0.8)
            nn.init.normal_(layer.bias, 0.3, 0.2)
    network.train()(example)


TRAINED = {
    "resnet18": "resnet18.a1_in1k",
    "resnet50": "resnet50.a1_in1k",
    "mobilenet_v2": "mobilenetv2_100.ra_in1k",
    "efficientnet_b0": "efficientnet_b0.ra_in1k",
    "densenet121": "densenet121.tv_in1k",
    "convnext_tiny": "convnext_tiny.fb_in1k",
    "resnext50_32x4d": "resnext50_32x4d.a1h_in1k",
}


def for_benchmark(name: str, row: Any, trained: bool) -> Any:
    """Torchvision's network with random weights, or timm's trained one if TRAINED names it."""
    if trained and name in TRAINED:
        return timm.create_model(TRAINED[name], pretrained=True).eval()
    network = torchvision.models.get_model(name)
    randomise(network, torch.cat([row, torch.randn(3, *row.shape[1:])]))
    return network.eval()


def main(folder: str, *names: str) -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    torch.set_grad_enabled(False)
    for name in names or NETWORKS:
        network = NETWORKS[name]()
        example = torch.randn(2, 3, 224, 224)
        if not name.endswith("pretrained"):
            randomise(network, example[:1] if name.startswith("yolo") else example)
        dynamo = name.endswith("dynamo")
        free_size = {"dynamic_axes": {"image": [2, 3]}} if name == "unet" else {}
        torch.onnx.export(
            network.eval(),
            (example[:1],),
            f"{folder}/{name}.onnx",
            input_names=["image"],
            dynamo=dynamo,
            **({"external_data": True} if dynamo else {"do_constant_folding": False, **free_size}),
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
