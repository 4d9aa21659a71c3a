#!/bin/bash
# Python scripts and commands, as far as they need no PyTorch. tests/python/ has the rest.
source "$(dirname "$0")/../support/e2e.sh"
needs_emulator
needs python3 jq
export XDG_CACHE_HOME=$SCRATCH/cache

# A script that launches a kernel through ctypes, and logs what it sees of the card.
cat >fill.cu <<'END'
__global__ void fill(int *out) { out[blockIdx.x * blockDim.x + threadIdx.x] = 1; }
extern "C" int fill_each_sm()
{
    int *out, sms;
    cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
    cudaMalloc(&out, sms * 32 * sizeof *out);
    fill<<<sms, 32>>>(out);
    return sms;
}
END
nvcc -shared -Xcompiler -fPIC -cudart shared -arch=sm_75 fill.cu -o fill.so
cat >'my script.py' <<'END'
import ctypes, os, sys
sms = ctypes.CDLL("./fill.so").fill_each_sm()
print("arguments:", sys.argv[1:])
print(sms, os.environ["TRITON_CACHE_DIR"], os.environ["TORCHINDUCTOR_CACHE_DIR"], file=open("runs", "a"))
END

succeeds warpclock sim 'my script.py' --arch t4,l4 --json -- --size 'a b'
json_holds '[.results[].kernels[0].grid[0]] == [40, 58]'
contains stderr "arguments: \['--size', 'a b'\]"
succeeds warpclock emulate --arch t4 -o t.wct -- sh -c 'python3 "my script.py"'
contains stderr 'wrote t.wct: 1 launch'

# A card's compiler caches are its own, whatever the user's real card uses, and the next run finds them again.
TRITON_CACHE_DIR=real TORCHINDUCTOR_CACHE_DIR=real \
    succeeds warpclock diff 'my script.py' --arch t4 --set dram.bandwidth=2x
lacks runs real
[[ $(wc -l <runs) == 5 && $(sort -u runs | wc -l) == 3 ]] || fail "five runs on three cards gave $(cat runs)"

# A sweep runs the script again only for what the script goes by.
rm runs
succeeds warpclock sweep 'my script.py' --arch t4 --vary sm.count=20,40 --vary l2.size=1MiB,2MiB --json
json_holds '[.results[].kernels[0].grid[0]] == [20, 20, 40, 40]'
[[ $(wc -l <runs) == 2 ]] || fail "the sweep made these runs: $(cat runs)"

# The user's own sitecustomize still runs, and a process that imports no PyTorch loads no hooks.
mkdir own
echo 'greeting = "from my sitecustomize"' >own/sitecustomize.py
cat >customized.py <<'END'
import runpy, sitecustomize, sys
print(sitecustomize.greeting, sorted(name for name in sys.modules if "warpclock" in name))
runpy.run_path("my script.py")
END
PYTHONPATH=$SCRATCH/own succeeds warpclock emulate customized.py --arch t4 -o t.wct
prints "from my sitecustomize \['warpclock_guest', 'warpclock_guest.imports'\]"

# The wrong wheel is refused even by a script that would fall back on the CPU.
mkdir -p wheel/torch
touch wheel/torch/__init__.py
printf 'try:\n    import torch\nexcept BaseException:\n    pass\nprint("on the CPU")\n' >forgiving.py
printf '__version__ = "2.11.0+cpu"\ncuda = None\n' >wheel/torch/version.py
PYTHONPATH=wheel refuses 1 'PyTorch 2.11.0\+cpu, which was built without CUDA.*pip install' \
    warpclock emulate forgiving.py --arch t4 -o t.wct
printf '__version__ = "2.8.0+cu128"\ncuda = "12.8"\n' >wheel/torch/version.py
PYTHONPATH=wheel refuses 1 'built for CUDA 12.8.*CUDA 13' warpclock emulate forgiving.py --arch t4 -o t.wct

python3 -m venv --without-pip bare
echo 'import torch' >needy.py
PATH=$SCRATCH/bare/bin:$PATH exits 1 warpclock sim needy.py --arch t4
contains stderr 'warpclock: .*bare/bin/python3 has no module torch.*pip install'

echo 'raise ValueError("bad size")' >failing.py
exits 1 warpclock sim failing.py --arch t4
contains stderr 'warpclock: .*ended with ValueError: bad size'

echo 'assert False' >checking.py
exits 1 warpclock sim checking.py --arch t4 --sample
contains stderr 'ended with AssertionError; .*PYTHONOPTIMIZE=1'

# Ctrl-C keeps what has run, and no further card is tried.
cat >patient.py <<'END'
import os, runpy, signal, time
runpy.run_path("my script.py")
os.kill(os.getppid(), signal.SIGINT)
time.sleep(60)
END
rm runs
exits 1 env --default-signal=INT warpclock sim patient.py --arch t4,l4
contains stderr 'interrupted'
[[ $(wc -l <runs) == 1 ]] || fail "the script ran again after Ctrl-C"
exits 1 env --default-signal=INT warpclock emulate patient.py --arch t4 -o t.wct
contains stderr 'wrote t.wct, which is incomplete: 1 launch'

echo 'pass' >idle.py
refuses 1 'idle.py launched no kernel' warpclock emulate idle.py --arch t4 -o t.wct
refuses 1 'cannot read missing.py' warpclock emulate missing.py --arch t4 -o t.wct
refuses 1 'cannot run no-such-command' warpclock emulate --arch t4 -o t.wct -- no-such-command
refuses 1 'would overwrite idle.py' warpclock emulate --arch t4 -o idle.py -- python3 idle.py
refuses 2 'an input is missing' warpclock emulate --arch t4 -o t.wct
refuses 2 "unexpected argument '64'.*after --" warpclock sim idle.py 64 --arch t4
refuses 2 "DN=4 is for nvcc" warpclock sim idle.py -DN=4 --arch t4
