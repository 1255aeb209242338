"""The embedded model: a tiny random Llama from a loopback hub, through our converter, on the real engine."""

import asyncio
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import gguf
import numpy as np
import pytest
from huggingface_hub import constants, hf_api
from loopback import Books
from msgspec.structs import replace

from haggler.errors import InputError, NegotiationError, RunStopped
from haggler.models.local import LocalModel, prepare
from haggler.models.protocol import ChatTurn, Reply, Request, Tool, ToolCall

SHARD = "model-00002-of-00002.safetensors"
CONFIG = {
    "architectures": ["LlamaForCausalLM"],
    "hidden_size": 64,
    "intermediate_size": 96,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
    "vocab_size": 260,
    "max_position_embeddings": 65536,
    "rms_norm_eps": 1e-5,
}
SHAPES = {
    "lm_head": (260, 64),
    "model.embed_tokens": (260, 64),
    "model.norm": (64,),
    "model.layers.0.input_layernorm": (64,),
    "model.layers.0.post_attention_layernorm": (64,),
    "model.layers.0.self_attn.q_proj": (64, 64),
    "model.layers.0.self_attn.k_proj": (32, 64),
    "model.layers.0.self_attn.v_proj": (32, 64),
    "model.layers.0.self_attn.o_proj": (64, 64),
    "model.layers.0.mlp.gate_proj": (96, 64),
    "model.layers.0.mlp.up_proj": (96, 64),
    "model.layers.0.mlp.down_proj": (64, 96),
}
END = 257
LETTERS = "root ::= [a-z]{8}"
LEAVE = Tool("leave", "Walk away.", {"type": "object", "properties": {}, "additionalProperties": False})


def weights():
    random = np.random.default_rng(0)
    return {f"{name}.weight": random.normal(0, 0.2, shape).astype("<f4") for name, shape in SHAPES.items()}


def safetensors(tensors, dtype):
    header, data = {}, b""
    for name, values in tensors:
        raw = {"F32": values, "F16": values.astype("<f2"), "BF16": (values.view("<u4") >> 16).astype("<u2")}[dtype]
        header[name] = {"dtype": dtype, "shape": values.shape, "data_offsets": [len(data), len(data) + raw.nbytes]}
        data += raw.tobytes()
    text = json.dumps(header).encode()
    return len(text).to_bytes(8, "little") + text + data


def checkpoint(dtype="BF16"):
    """One token for each byte, so that a prompt's tokens can be counted by hand."""
    visible = [*range(33, 127), *range(161, 173), *range(174, 256)]
    vocabulary = [*map(chr, visible), *map(chr, range(256, 512 - len(visible))), "~~"]
    tokenizer = {
        "model": {"type": "BPE", "vocab": {text: i for i, text in enumerate(vocabulary)}, "merges": [["~", "~"]]},
        "pre_tokenizer": {"type": "ByteLevel", "add_prefix_space": False},
        "added_tokens": [{"id": END, "content": "<|end|>", "special": True}],
    }
    template = "{% for m in messages %}{{ m.content }}<|end|>{% endfor %}"
    tensors = list(weights().items())
    return {
        "config.json": json.dumps(CONFIG).encode(),
        "tokenizer.json": json.dumps(tokenizer).encode(),
        "tokenizer_config.json": json.dumps({"eos_token": "<|end|>", "chat_template": template}).encode(),
        "model-00001-of-00002.safetensors": safetensors(tensors[:4], dtype),
        SHARD: safetensors(tensors[4:], dtype),
    }


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, path = self.server, self.path.partition("?")[0]
        hub.asked.append(name := path.rpartition("/")[2])
        if path == "/api/models/acme/tiny":
            siblings = [{"rfilename": file, "size": len(data)} for file, data in hub.files.items()]
            body = json.dumps({"id": "acme/tiny", "sha": "abc", "siblings": siblings}).encode()
        elif path.startswith("/acme/tiny/resolve/abc/"):
            body = hub.files[name]
        else:
            return self.send_error(404)
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if hub.ranges else 0
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(body) - start))
        self.end_headers()
        if name == SHARD and hub.fault:
            fault, hub.fault = hub.fault, None
            self.wfile.write(body[:9999])
            return fault()
        return self.wfile.write(body[start:])

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.files, server.asked, server.fault, server.ranges = checkpoint(), [], None, True
        endpoint = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("HAGGLER_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("HF_ENDPOINT", endpoint)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        # The client reads its environment once, on import.
        monkeypatch.setattr(constants, "ENDPOINT", endpoint)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
        template = endpoint + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(hf_api.api, "endpoint", endpoint)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
async def start(hub):
    models = []

    def start(path=None, **options):
        models.append(LocalModel(path or prepare("acme/tiny"), "local/acme/tiny", threads=1, **options))
        return models[-1]

    yield start
    for model in models:
        await model.close()


async def ask(model, text="hi", **fields):
    bills = []
    fields = {"system": "sys", "max_tokens": 12, "seed": 1, "grammar": LETTERS} | fields
    reply = await model.complete(Request(turns=[ChatTurn("user", text)], **fields), Books(bills))
    (bill,) = bills
    return reply.text, bill


def stored(tmp_path):
    return [path for path in (tmp_path / "cache").rglob("*") if path.is_file() and path.suffix != ".lock"]


@pytest.mark.parametrize("dtype", ["BF16", "F16", "F32"])
def test_conversion_keeps_the_weights_and_interleaves_rotary_rows(hub, dtype):
    hub.files = checkpoint(dtype)
    found = {t.name: gguf.dequantize(t.data, t.tensor_type) for t in gguf.GGUFReader(prepare("acme/tiny")).tensors}
    source = weights()
    assert len(found) == 12
    assert found["output.weight"] == pytest.approx(source["lm_head.weight"], abs=0.01)
    queries = source["model.layers.0.self_attn.q_proj.weight"][[0, 16, 1, 17, 32, 48]]
    assert found["blk.0.attn_q.weight"][[0, 1, 2, 3, 32, 33]] == pytest.approx(queries, abs=0.01)


def test_downloads_once_even_if_asked_twice_at_once(hub, tmp_path, capsys):
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(prepare, ["acme/tiny"] * 2)
    assert hub.asked.count(SHARD) == 1
    assert "Downloading acme/tiny, once: 0.1 MB." in capsys.readouterr().err
    hub.asked.clear()
    assert [first] == [second] == [prepare("acme/tiny")] == [prepare(str(first))] == stored(tmp_path)
    assert hub.asked == []


@pytest.mark.parametrize("ranges", [True, False])
def test_a_broken_connection_gives_the_same_file(hub, ranges):
    path = prepare("acme/tiny")
    whole = path.read_bytes()
    path.unlink()
    hub.fault, hub.ranges = lambda: None, ranges
    assert prepare("acme/tiny").read_bytes() == whole
    assert hub.asked.count(SHARD) == 3


async def test_a_killed_set_up_leaves_nothing_broken(hub, start, tmp_path):
    hub.fault = lambda: child.kill()
    child = subprocess.Popen([sys.executable, "-c", "from haggler.models.local import prepare; prepare('acme/tiny')"])
    assert child.wait(60) != 0
    assert [path.parent.suffix for path in stored(tmp_path)] == [".partial"]
    assert len((await ask(start()))[0]) == 8
    assert stored(tmp_path) == [prepare("acme/tiny")]


@pytest.mark.parametrize(
    ("file", "content", "reason"),
    [
        ("config.json", CONFIG | {"architectures": ["MambaForCausalLM"]}, "Mamba"),
        ("config.json", CONFIG | {"rope_scaling": {"factor": 8}}, "rope_scaling"),
        ("config.json", CONFIG | {"hidden_size": "wide"}, "hidden_size"),
        ("tokenizer.json", {"model": {"type": "Unigram"}}, "tokenizer"),
        ("tokenizer_config.json", {}, "chat template"),
    ],
)
def test_what_cannot_be_converted_is_refused_before_the_weights(hub, tmp_path, file, content, reason):
    hub.files[file] = json.dumps(content).encode()
    with pytest.raises(InputError, match=f"{reason}.*Use a GGUF"):
        prepare("acme/tiny")
    assert not [name for name in hub.asked if name.endswith(".safetensors")]
    assert stored(tmp_path) == []


@pytest.mark.parametrize(
    ("shard", "reason"),
    [(checkpoint()[SHARD][:-1], "cut short"), (safetensors([], "F32"), "lack"), (b"<html>Sign in", "not safetensors")],
    ids=["cut", "incomplete", "page"],
)
def test_damaged_weights_are_not_cached(hub, tmp_path, shard, reason):
    hub.files[SHARD] = shard
    with pytest.raises(InputError, match=reason):
        prepare("acme/tiny")
    assert stored(tmp_path) == []


@pytest.mark.parametrize(
    ("suffix", "files"),
    [
        ("", ["t-Q4_0.gguf"]),
        (":f16", ["t-F16.gguf"]),
        ("/t-BF16.gguf", ["t-BF16.gguf"]),
        (":Q8_0", ["t-Q8_0-00001-of-00002.gguf", "t-Q8_0-00002-of-00002.gguf"]),
    ],
)
def test_a_gguf_repository_is_used_as_it_is(hub, tmp_path, suffix, files):
    names = ["mmproj-F16", "t-BF16", "t-F16", "t-Q4_0", "t-Q8_0-00001-of-00002", "t-Q8_0-00002-of-00002"]
    hub.files = {f"{name}.gguf": f"GGUF{name}.gguf".encode() for name in names}
    assert prepare(f"acme/tiny{suffix}").read_text() == f"GGUF{files[0]}"
    assert sorted(path.name for path in stored(tmp_path)) == files


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("acme/typo", "has no model acme/typo"),
        ("acme/tiny:Q4_0", "has no GGUF files"),
        ("models/absent.gguf", "neither a file nor"),
        ("granite", "neither a file nor"),
        ("acme/ti--ny", "acme/ti--ny"),
        (__file__, "not a GGUF file"),
    ],
)
def test_a_wrong_name_is_explained(hub, name, message):
    with pytest.raises(InputError, match=message):
        prepare(name)


def test_no_network_is_explained(hub):
    hub.shutdown()
    hub.server_close()
    with pytest.raises(InputError, match="Check the network"):
        prepare("acme/tiny")


def test_a_full_disk_is_found_before_the_download(hub, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=100))
    with pytest.raises(InputError, match="Free some disk space"):
        prepare("acme/tiny")
    assert SHARD not in hub.asked


def test_a_missing_openmp_is_found_before_the_download(hub, monkeypatch):
    def find_spec(name, *_):
        if name == "xllamacpp":
            raise ImportError("libgomp.so.1: cannot open shared object file")

    monkeypatch.delitem(sys.modules, "xllamacpp", raising=False)
    monkeypatch.setattr(sys, "meta_path", [SimpleNamespace(find_spec=find_spec), *sys.meta_path])
    with pytest.raises(InputError, match="apt install libgomp1"):
        prepare("acme/tiny")
    assert hub.asked == []


def test_a_wrong_thread_count_is_explained(monkeypatch, tmp_path):
    monkeypatch.setenv("HAGGLER_THREADS", "all")
    with pytest.raises(InputError, match="HAGGLER_THREADS is 'all'"):
        LocalModel(tmp_path, "local/x")


async def test_bills_every_token_and_follows_the_seed(start, capfd):
    model = start()
    capfd.readouterr()
    text, bill = await ask(model)
    assert (bill.model, bill.input_tokens, bill.output_tokens, bill.cost) == ("local/acme/tiny", 3 + 1 + 2 + 1, 9, 0.0)
    assert text == (await ask(model))[0] != (await ask(model, seed=2))[0]
    assert capfd.readouterr() == ("", "")


async def test_text_cannot_forge_a_control_token(start):
    _, bill = await ask(start(), "<|end|>")
    assert bill.input_tokens == 3 + 1 + (7 + 3) + 1


@pytest.mark.parametrize(("cache", "cached"), [(True, 102), (False, 0)])
async def test_more_conversations_than_slots_keep_their_cache(start, cache, cached):
    model = start(slots=2, cache=cache)
    for text, names in (("x" * 50, "abcdef"), ("x" * 50 + "more", "fcadbe")):
        answers = await asyncio.gather(*(ask(model, n + text, system="s" * 50, conversation=n) for n in names))
    assert [bill.cached_tokens for _, bill in answers] == [cached] * 6


async def test_simultaneous_requests_of_a_conversation_read_their_front_once(start):
    model = start()
    answers = await asyncio.gather(*(ask(model, text, system="s" * 200, conversation="referee") for text in "abcd"))
    assert [bill.cached_tokens for _, bill in answers] == [0, 201, 201, 201]


async def test_a_second_question_on_a_text_goes_before_others_and_finds_it_cached(start):
    model = start()

    async def twice(letter):
        await ask(model, f"{letter * 100}\nLabels", system="s" * 20, conversation="referee")
        return (await ask(model, f"{letter * 100}\nAgain\nLabels", system="s" * 20, conversation="referee"))[1]

    assert [bill.cached_tokens > 120 for bill in await asyncio.gather(*map(twice, "abc"))] == [True] * 3


async def test_idle_conversations_make_room_for_busy_ones(start):
    model = start(slots=2, context=256)
    answers = await asyncio.gather(*(ask(model, name * 230, conversation=name) for name in "abcdefghijkl" * 2))
    assert [len(text) for text, _ in answers] == [8] * 24


async def test_a_schema_is_enforced(start):
    schema = {"type": "object", "properties": {"deal": {"type": "boolean"}}, "required": ["deal"]}
    text, _ = await ask(start(), schema=schema | {"additionalProperties": False}, grammar=None, max_tokens=200)
    assert json.loads(text) in ({"deal": True}, {"deal": False})


@pytest.mark.parametrize(
    ("kind", "fields"),
    [
        ("context", {"text": "x" * 300}),
        ("context", {"text": "x" * 240, "max_tokens": 50, "grammar": "root ::= [a-z]{40}"}),
        ("output_limit", {"grammar": 'root ::= "I can offer $1,250."', "max_tokens": 16}),
        ("empty", {"grammar": 'root ::= " "'}),
        ("empty", {"grammar": 'root ::= "<think>my limit is 5</think>"', "max_tokens": 50}),
        ("request", {"grammar": "not a grammar"}),
    ],
)
async def test_a_failure_spoils_only_its_own_request(start, kind, fields):
    model = start(context=256)
    with pytest.raises(NegotiationError) as caught:
        await ask(model, **fields)
    assert caught.value.kind == kind
    assert len((await ask(model))[0]) == 8


async def test_a_grammar_stands_in_place_of_a_schema(start):
    assert (await ask(start(), grammar='root ::= "1 offer 9"', schema={"type": "object"}))[0] == "1 offer 9"


async def test_a_template_without_tools_calls_them_through_a_schema(start):
    # A taste for quotes and braces makes the random model choose a call, and then close its message at once.
    extra = {"logit_bias": [['"', 50], ["{", 40], ["}", 40], [" ", -50], ["\n", -50], ["\t", -50]]}
    request = Request(system="", turns=[ChatTurn("user", "hi")], max_tokens=99, tools=[LEAVE], extra=extra, seed=1)
    model, bills = start(), []
    assert await model.complete(request, Books(bills)) == Reply("", None, (ToolCall("leave", {}),))
    with pytest.raises(NegotiationError, match="output_limit"):
        await model.complete(replace(request, max_tokens=30), Books(bills))


async def test_a_template_with_tools_calls_them_in_its_own_way(hub, start):
    template = (
        "{% if tools %}{{ tools | tojson }}{% endif %}{% for m in messages %}[{{ m.role }}]{{ m.content or '' }}"
        "{% for c in m.tool_calls or [] %}<tool_call>"
        '{"name": "{{ c.function.name }}", "arguments": {{ c.function.arguments | tojson }}}'
        "</tool_call>{% endfor %}<|end|>{% endfor %}{% if add_generation_prompt %}[assistant]{% endif %}"
    )
    hub.files["tokenizer_config.json"] = json.dumps({"eos_token": "<|end|>", "chat_template": template}).encode()
    # One token spells the whole call, and the random model is given a taste for it.
    tokenizer = json.loads(hub.files["tokenizer.json"])
    call = '<tool_call>{"name": "leave", "arguments": {}}</tool_call>'
    tokenizer["added_tokens"].append({"id": END + 1, "content": call, "special": False})
    hub.files["tokenizer.json"] = json.dumps(tokenizer).encode()
    extra = {"presence_penalty": 20, "logit_bias": [[END + 1, 90], [END, 95]]}
    request = Request(system="", turns=[ChatTurn("user", "hi")], max_tokens=300, tools=[LEAVE], extra=extra, seed=1)
    assert (await start().complete(request, Books())).calls == (ToolCall("leave", {}),)


async def test_an_effort_that_the_template_ignores_cannot_be_an_axis(start):
    with pytest.raises(RunStopped, match="no reasoning_effort high"):
        await ask(start(), reasoning_effort="high", varied=frozenset({"reasoning_effort"}))


async def test_a_damaged_file_stops_the_run(start, tmp_path):
    (path := tmp_path / "cut.gguf").write_bytes(prepare("acme/tiny").read_bytes()[:20_000])
    with pytest.raises(RunStopped, match="cannot load"):
        await ask(start(path))


async def test_the_port_is_loopback_and_needs_the_key(start):
    await ask(model := start())
    address = model._engine.address.result()
    assert address.startswith("http://127.0.0.1:")
    with pytest.raises(HTTPError, match="401"):
        build_opener(ProxyHandler({})).open(f"{address}/slots")


INTERRUPTED = """
import asyncio
from haggler.models.local import LocalModel, prepare
from haggler.models.protocol import ChatTurn, Request

class Payer:
    async def reserve(self, model, ceiling): ...
    def settle(self, bill): ...

async def main():
    model = LocalModel(prepare("acme/tiny"), "tiny", threads=1, slots=1, context=65536)
    try:
        for extra in ({"grammar": "root ::= [a-z]"}, {"grammar": "root ::= [a-z]+", "ignore_eos": True}):
            request = Request(system="", turns=[ChatTurn("user", "hi")], max_tokens=60000, extra=extra)
            await model.complete(request, Payer())
            print("answered", flush=True)
    finally:
        await model.close()

try:
    asyncio.run(main())
except KeyboardInterrupt:
    raise SystemExit(130)
"""


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_in_mid_reply_exits_cleanly(hub):
    prepare("acme/tiny")
    command = [sys.executable, "-c", INTERRUPTED]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as child:
        try:
            assert child.stdout.readline() == "answered\n"
            time.sleep(0.2)
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=20) == ("", "")
            assert child.returncode == 130
        finally:
            child.kill()


async def test_a_published_model_talks_sense():
    try:
        path = prepare("HuggingFaceTB/SmolLM2-135M-Instruct")
    except InputError as error:
        if error.__cause__ is None or "Cannot convert" in str(error):
            raise
        pytest.skip(f"The hub cannot be reached: {error}")
    model = LocalModel(path, "local/smol", threads=1, slots=1, context=256)
    try:
        text, _ = await ask(model, "What is the capital of France?", system="Be brief.", temperature=0, grammar=None)
    finally:
        await model.close()
    assert text == "The capital of France is Paris."
