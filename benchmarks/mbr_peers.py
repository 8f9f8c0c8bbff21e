"""The peers' half of benchmarks/mbr.py. It runs in their own environment, and speaks JSON lines."""

import json
import sys
import time
from contextlib import redirect_stdout
from pathlib import Path
from unittest.mock import MagicMock


def mbrs_decoder(utility, workers):
    # mbrs.metrics imports every neural metric's package on loading. These two need none of them.
    for name in "bertscore", "bleurt", "comet", "cometkiwi", "metricx", "xcomet":
        sys.modules[f"mbrs.metrics.{name}"] = MagicMock()
    from mbrs.decoders.mbr import DecoderMBR
    from mbrs.metrics.bleu import MetricBLEU
    from mbrs.metrics.chrf import MetricChrF

    kind = {"bleu": MetricBLEU, "chrf": MetricChrF}[utility]
    return DecoderMBR(DecoderMBR.Config(), kind(kind.Config(num_workers=workers)))


def mbrs(pools, utility, workers):
    decoder = mbrs_decoder(utility, workers)
    return lambda: [decoder.decode(pool, pool).sentence[0] for pool in pools]


def fastchrf(pools):
    import fastchrf
    import numpy as np

    def choose():
        picks = np.mean(fastchrf.pairwise_chrf(pools, pools), 2).argmax(1)
        return [pool[pick] for pool, pick in zip(pools, picks, strict=True)]

    return choose


def checkpoint(folder, settings):
    """Have lens-metric save a model with seeded random weights in its head and its mix of layers."""
    import pytorch_lightning
    import torch
    import yaml
    from lens.models import RegressionMetricMultiReference

    torch.manual_seed(0)
    model = RegressionMetricMultiReference(encoder_model="RoBERTa", **settings)
    for weight in model.layerwise_attention.parameters() if model.layerwise_attention else ():
        weight.data += 0.5 * torch.randn(1)
    model.estimator.ff[0].weight.data *= 5  # so that the scores differ
    trainer = pytorch_lightning.Trainer(logger=False, accelerator="cpu")
    trainer.strategy.connect(model)
    trainer.save_checkpoint(Path(folder, "checkpoints", "model.ckpt"))
    described = dict(model.hparams) | {
        "class_identifier": "regression_metric_multi_ref"
    }  # it leaves that None
    Path(folder, "hparams.yaml").write_text(yaml.safe_dump(described))
    return lambda: None


def lens(folder, sources, outputs, references):
    from lens import LENS

    metric = LENS(str(Path(folder, "checkpoints", "model.ckpt")), rescale=True)
    return lambda: metric.score(sources, outputs, references)


if __name__ == "__main__":
    for line in sys.stdin:
        name, arguments = json.loads(line)
        with redirect_stdout(sys.stderr):
            task = globals()[name](*arguments)
            started = time.perf_counter()
            result = task(), time.perf_counter() - started
        print(json.dumps(result), flush=True)
