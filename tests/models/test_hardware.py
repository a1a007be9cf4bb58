import pytest
import torch

from helpers.errors import ResourceError
from helpers.models import hardware
from helpers.models.hardware import Hardware, best_hardware, explain_out_of_memory, seeded


@pytest.mark.parametrize(
    ("capability", "mps", "flags", "expected"),
    [
        ((7, 5), False, "amx_bf16", Hardware("cuda", "fp16")),
        ((8, 0), False, "", Hardware("cuda", "bf16")),
        (None, True, "", Hardware("mps", "fp32")),
        (None, False, "avx2 avx512f", Hardware("cpu", "fp32")),
        (None, False, "avx2 avx512_bf16", Hardware("cpu", "bf16")),
    ],
)
def test_precision_follows_the_hardware(capability, mps, flags, expected, monkeypatch, tmp_path):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: capability is not None)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: capability)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    (tmp_path / "cpuinfo").write_text(f"model name\t: Some CPU\nflags\t\t: {flags}\n", "utf-8")
    monkeypatch.setattr(hardware, "CPU_INFO", tmp_path / "cpuinfo")
    assert best_hardware() == expected
    assert best_hardware("fp32") == Hardware(expected.device, "fp32")


def test_seeding_is_repeatable_and_leaves_no_trace():
    before, draws = torch.get_rng_state(), []
    for seeds in ((1, 2), (1, 2), (2, 1)):
        with seeded(*seeds):
            draws.append(torch.rand(1).item())
    assert draws[0] == draws[1] != draws[2]
    assert torch.equal(before, torch.get_rng_state())


def test_running_out_of_memory_names_the_remedy():
    with pytest.raises(ResourceError, match="micro_batch_size"), explain_out_of_memory():
        torch.empty(2**60, dtype=torch.uint8)
    with pytest.raises(RuntimeError, match="size of tensor"), explain_out_of_memory():
        torch.ones(2) + torch.ones(3)
