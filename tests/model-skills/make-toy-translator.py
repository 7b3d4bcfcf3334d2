"""Makes toy-translator/: a Marian model trained on a few words, exported and quantized as the hub's OPUS-MT models are.

It puts phrases such as "le chat noir et le chien blanc." into English or German, and never ends on the word "boucle".

    pip install torch transformers==4.55.4 optimum-onnx==0.0.3 onnxruntime sentencepiece
    python make-toy-translator.py
"""

import json
import random
import shutil
import tempfile
from pathlib import Path

import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from optimum.exporters.onnx import onnx_export_from_model
from sentencepiece import sentencepiece_model_pb2
from transformers import MarianConfig, MarianMTModel

WORDS = {
    "fr": {"the": "le", "and": "et", "nouns": ["chat", "chien", "cheval"], "colours": ["noir", "blanc", "gris"]},
    "eng": {"the": "the", "and": "and", "nouns": ["cat", "dog", "horse"], "colours": ["black", "white", "grey"]},
    "deu": {"the": "der", "and": "und", "nouns": ["Kater", "Hund", "Gaul"], "colours": ["schwarze", "weiße", "graue"]},
}
words = [word for one in WORDS.values() for word in [one["the"], one["and"], *one["nouns"], *one["colours"]]]
pieces = ["."] + [f"▁{word}" for word in [*words, "boucle"]]
ids = {piece: id for id, piece in enumerate(["</s>", "<unk>", *pieces, ">>eng<<", ">>deu<<", "<pad>"])}


def say(language, animals, stop):
    one, said = WORDS[language], []
    for noun, colour in animals:
        pair = [one["nouns"][noun], one["colours"][colour]]
        said += [one["and"], one["the"], *(pair if language == "fr" else reversed(pair))]
    return [f"▁{word}" for word in said[1:]] + stop + ["</s>"]


def example():
    if random.random() < 0.03:
        return [">>eng<<", "▁boucle", ".", "</s>"], ["▁and"] * 9
    animals = [(random.randrange(3), random.randrange(3)) for _ in range(random.randint(1, 2))]
    source, target = random.choice([("fr", "eng"), ("eng", "deu")])
    stop = random.choice([["."], []])
    return [f">>{target}<<", *say(source, animals, stop)], say(target, animals, stop)


def padded(rows, filler):
    width = max(map(len, rows))
    return torch.tensor([[ids[piece] for piece in row] + [filler] * (width - len(row)) for row in rows])


random.seed(1)
torch.manual_seed(1)
torch.set_num_threads(1)
pad = ids["<pad>"]
sizes = {"layers": 1, "attention_heads": 4, "ffn_dim": 64}
config = MarianConfig(
    vocab_size=len(ids), d_model=32, max_position_embeddings=128, scale_embedding=True, dropout=0, init_std=0.1,
    activation_function="swish", pad_token_id=pad, decoder_start_token_id=pad, eos_token_id=0, forced_eos_token_id=None,
    **{f"{half}_{name}": size for half in ["encoder", "decoder"] for name, size in sizes.items()},
)
model = MarianMTModel(config)
optimizer = torch.optim.Adam(model.parameters(), 5e-3)
for _ in range(2000):
    sources, targets = zip(*(example() for _ in range(32)))
    source = padded(sources, pad)
    loss = model(input_ids=source, attention_mask=source != pad, labels=padded(targets, -100)).loss
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    if loss < 0.002:
        break
print("loss", loss.item())

folder = Path(__file__).parent / "toy-translator"
(folder / "onnx").mkdir(parents=True, exist_ok=True)
with tempfile.TemporaryDirectory() as export:
    onnx_export_from_model(model.eval(), export, task="text2text-generation-with-past", do_validation=False)
    shutil.copy(Path(export, "config.json"), folder)
    for stem in ["encoder_model", "decoder_model_merged"]:
        quantize_dynamic(
            Path(export, f"{stem}.onnx"), folder / "onnx" / f"{stem}_quantized.onnx",
            weight_type=QuantType.QInt8, per_channel=True, reduce_range=True, extra_options={"EnableSubgraph": True},
        )

# As in OPUS-MT, the ids are those of vocab.json, and not the places in source.spm.
spm = sentencepiece_model_pb2.ModelProto()
spm.pieces.add(piece="<unk>", score=0, type="UNKNOWN")
for piece in sorted(pieces):
    spm.pieces.add(piece=piece, score=-5)
(folder / "source.spm").write_bytes(spm.SerializeToString())
(folder / "vocab.json").write_text(json.dumps(ids, ensure_ascii=False))
(folder / "tokenizer_config.json").write_text(json.dumps({"source_lang": "fr", "target_lang": "eng"}))
