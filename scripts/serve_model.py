"""Serve SmolLM2-Instruct on loopback with llama.cpp, to try the language teams for free.

    pip install ".[llm]" gguf huggingface-hub
    python scripts/serve_model.py                  # serve until Ctrl-C
    python scripts/serve_model.py -- COMMAND ...   # serve while the command runs

The command is given OPENAI_BASE_URL. The model's name is smollm2, or with --size 360M,
smollm2-360m.
"""

import argparse
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

try:
    import gguf
    import numpy as np
    from huggingface_hub import snapshot_download
except ModuleNotFoundError as error:
    sys.exit(f"{error.name} is missing. Run: pip install gguf huggingface-hub")

REPOSITORY = "HuggingFaceTB/SmolLM2-{}-Instruct"
NAMES = {"135M": "smollm2", "360M": "smollm2-360m"}  # by size
FILES = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]
START_SECONDS = 120


def find_server(folder: Path) -> str:
    """The one on PATH, or else conda-forge's build, installed in `folder`."""
    prefix = folder / "llama.cpp"
    places = os.pathsep.join(map(str, (prefix / "bin", prefix / "Library" / "bin")))
    if found := shutil.which("llama-server") or shutil.which("llama-server", path=places):
        return found
    installer = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if installer is None:
        sys.exit("Put llama.cpp's llama-server on PATH, or install micromamba or conda.")
    say("Installing llama.cpp from conda-forge...")
    package = "llama.cpp" if sys.platform == "darwin" else "llama.cpp=*=cpu*"
    words = ["create", "-q", "-y", "-p", prefix, "--override-channels", "-c", "conda-forge"]
    subprocess.run([installer, *words, package], stdout=sys.stderr, check=False)
    return shutil.which("llama-server", path=places) or sys.exit("llama.cpp was not installed.")


def find_model(folder: Path, size: str) -> Path:
    model, repository = folder / f"{NAMES[size]}.gguf", REPOSITORY.format(size)
    if not model.exists():
        say(f"Downloading {repository} ({2 * int(size[:-1])} MB)...")
        draft = model.with_suffix(".part")
        convert(Path(snapshot_download(repository, allow_patterns=FILES)), draft)
        draft.replace(model)
    return model


def convert(source: Path, target: Path) -> None:
    config, tokenizer, chat = (json.loads((source / name).read_bytes()) for name in FILES[:3])
    heads, shared_heads = config["num_attention_heads"], config["num_key_value_heads"]
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(shared_heads)
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])

    numbers = tokenizer["model"]["vocab"]
    tokens = sorted(numbers, key=numbers.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    kinds = gguf.TokenType
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([kinds.CONTROL if t in special else kinds.NORMAL for t in tokens])
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(chat["chat_template"])

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weights in read_tensors(source / FILES[3]).items():
        if count := {"q_proj": heads, "k_proj": shared_heads}.get(name.split(".")[-2]):
            # Transformers rotates a head's two halves together, and llama.cpp its neighbours.
            halves = weights.reshape(count, 2, -1, weights.shape[1])
            weights = halves.swapaxes(1, 2).reshape(weights.shape)
        kind = gguf.GGMLQuantizationType["Q8_0" if weights.ndim == 2 else "F32"]
        known_as = names.get_name(name, try_suffixes=[".weight"])
        writer.add_tensor(known_as, gguf.quantize(weights, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def read_tensors(path: Path) -> dict[str, np.ndarray]:
    """A safetensors file of bfloat16, which numpy lacks: it is the top half of a float32."""
    data = np.memmap(path, np.uint8, "r")
    start = 8 + int(data[:8].view("<u8")[0])
    index = json.loads(data[8:start].tobytes())
    index.pop("__metadata__", None)
    tensors = {}
    for name, entry in index.items():
        if entry["dtype"] != "BF16":
            sys.exit(f"{path}: {name} is {entry['dtype']}, and only BF16 is read.")
        first, last = entry["data_offsets"]
        bits = np.array(data[start + first : start + last].view("<u2"), np.uint32) << 16
        tensors[name] = bits.view(np.float32).reshape(entry["shape"])
    return tensors


def free_port(wanted: int) -> int:
    try:
        with socket.create_server(("127.0.0.1", wanted)) as listener:
            return listener.getsockname()[1]
    except (OSError, OverflowError):
        sys.exit(f"Port {wanted} can't be used. Choose another with --port.")


def await_health(server: subprocess.Popen[bytes], address: str, log: Path) -> None:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        try:
            direct.open(f"{address}/health", timeout=5).close()
            return
        except OSError:
            time.sleep(0.2)
    sys.exit(f"The server did not start. See {log}.")


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def main() -> int:
    home = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "epcaw-sim", "model")
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--folder", type=Path, default=home, help="for llama.cpp and the model")
    parser.add_argument("--size", choices=NAMES, default="135M", help="of the model")
    parser.add_argument("--port", type=int, default=8080, help="0 takes any that is free")
    parser.add_argument("--threads", type=int, default=-1, help="by default, llama.cpp chooses")
    parser.add_argument("--prepare", action="store_true", help="install and download, then stop")
    parser.add_argument("command", nargs="*")
    options = parser.parse_args()
    folder = options.folder.expanduser().absolute()
    folder.mkdir(parents=True, exist_ok=True)
    program, model, name = (
        find_server(folder),
        find_model(folder, options.size),
        NAMES[options.size],
    )
    if options.prepare:
        return 0

    port, log = free_port(options.port), folder / "server.log"
    address = f"http://127.0.0.1:{port}"
    words = [program, "--model", model, "--alias", name, "--host", "127.0.0.1", "--port", port]
    words += ["--threads", options.threads, "--ctx-size", 4096]
    words += ["--parallel", 1, "--no-cache-prompt"]  # or else a seed would not repeat its reply
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    with log.open("wb") as output:
        server = subprocess.Popen(list(map(str, words)), stdout=output, stderr=output)
    try:
        await_health(server, address, log)
        os.environ["OPENAI_BASE_URL"] = f"{address}/v1"
        if options.command:
            return subprocess.call(options.command)
        say(f"Serving. Use OPENAI_BASE_URL={address}/v1 and --set team.model={name}")
        return server.wait()
    except KeyboardInterrupt:
        return 130
    finally:
        server.terminate()
        server.wait()


if __name__ == "__main__":
    sys.exit(main())
