"""closed.py LIBRARY: makes handles of the libraries that have no stand-in, and then uses one."""

import ctypes
import sys

import torch

x = torch.ones(8, 8).cuda()
for library, function in ("libcusparse.so.12", "cusparseCreate"), ("libcufft.so.12", "cufftCreate"):
    ctypes.CDLL(library)
    assert getattr(ctypes.CDLL(None), function)(ctypes.byref(ctypes.c_void_p())) == 0
torch.distributed.init_process_group(
    "nccl", rank=0, world_size=1, store=torch.distributed.HashStore(), device_id=x.device
)
print("made handles", (x @ x).cpu()[0, 0].item(), flush=True)
{
    "cufft": lambda: torch.fft.rfft(x),
    "cusolver": lambda: torch.linalg.cholesky(x),
    "cusparse": lambda: x.cpu().to_sparse_csr().cuda() @ x,
    "nccl": lambda: torch.distributed.all_reduce(x),
}[sys.argv[1]]()
