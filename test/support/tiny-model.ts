import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { tempDir } from "./cleanup.ts";
import { seededUniform } from "./series.ts";

const WIDTH = 32;
const HEADS = 1;
const ALIGNMENT = 32;
const TOKEN_KINDS = { normal: 1, unknown: 2, control: 3, added: 4, byte: 6 };

/** ChatML, with tools listed and called as JSON. A server takes `tools` only if its model's template shows them. */
const CHAT_TEMPLATE = `
{%- if tools %}{{ '<|im_start|>system\\n<tools>\\n' }}
  {%- for tool in tools %}{{ tool | tojson }}{{ '\\n' }}{%- endfor %}{{ '</tools><|im_end|>\\n' }}
{%- endif %}
{%- for message in messages %}{{ '<|im_start|>' + message.role + '\\n' }}
  {%- if message.content %}{{ message.content }}{%- endif %}
  {%- for call in message.tool_calls or [] %}
    {{- '<tool_call>\\n{"name": "' + call.function.name + '", "arguments": ' }}
    {{- call.function.arguments | tojson }}{{ '}\\n</tool_call>' }}
  {%- endfor %}{{ '<|im_end|>\\n' }}
{%- endfor %}
{%- if add_generation_prompt %}{{ '<|im_start|>assistant\\n' }}{%- endif %}`;

const CALL_START = '<tool_call>\n{"name"';

/** `leaning` is added to the token's score at every step. Random bytes would seldom be UTF-8, so only letters have any. */
const VOCABULARY = [
  { text: "<unk>", kind: TOKEN_KINDS.unknown, leaning: -1 },
  { text: "<|im_start|>", kind: TOKEN_KINDS.control, leaning: -1 },
  { text: "<|im_end|>", kind: TOKEN_KINDS.control, leaning: 1 },
  { text: CALL_START, kind: TOKEN_KINDS.added, leaning: -1 },
  { text: "▁", kind: TOKEN_KINDS.normal, leaning: 0 },
  ...Array.from({ length: 256 }, (_, byte) => ({
    text: `<0x${byte.toString(16).toUpperCase().padStart(2, "0")}>`,
    kind: TOKEN_KINDS.byte,
    leaning: byte > 0x7e ? -1 : Number(/[a-z]/.test(String.fromCharCode(byte))),
  })),
];

const idOf = (token: string) => VOCABULARY.findIndex(({ text }) => text === token);

/** As a `logit_bias`, it makes the model begin a call at once and end when it may. A server's grammar does the rest. */
export const EAGER_TO_CALL = [
  [idOf(CALL_START), 60],
  [idOf("<|im_end|>"), 80],
];

// GGUF version 3 is little-endian. Each value is given here with the number of its type.
const raw = (numbers: ArrayBufferView) => Buffer.from(numbers.buffer);
const count = (value: number) => raw(BigUint64Array.of(BigInt(value)));
const u32 = (value: number) => ({ type: 4, bytes: raw(Uint32Array.of(value)) });
const i32 = (value: number) => ({ type: 5, bytes: raw(Int32Array.of(value)) });
const f32 = (value: number) => ({ type: 6, bytes: raw(Float32Array.of(value)) });
const flag = (value: boolean) => ({ type: 7, bytes: Buffer.of(Number(value)) });
const text = (value: string) => ({
  type: 8,
  bytes: Buffer.concat([count(Buffer.byteLength(value)), Buffer.from(value)]),
});
const list = (items: { type: number; bytes: Buffer }[]) => ({
  type: 9,
  bytes: Buffer.concat([u32(items[0].type).bytes, count(items.length), ...items.map(({ bytes }) => bytes)]),
});

function tensors() {
  const uniform = seededUniform(2027);
  const noise = () => (uniform() - 0.5) / 25;
  const ones = { shape: [WIDTH], values: new Float32Array(WIDTH).fill(1) };
  // Every token's first component is alike and large, so the output's first column works as a bias.
  const matrix = (rows = WIDTH, firstColumn: (row: number) => number = noise) => ({
    shape: [WIDTH, rows],
    values: Float32Array.from({ length: rows * WIDTH }, (_, at) => (at % WIDTH ? noise() : firstColumn(at / WIDTH))),
  });
  const layer = ["attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"];
  return Object.entries({
    token_embd: matrix(VOCABULARY.length, () => 1),
    output: matrix(VOCABULARY.length, (row) => 4 * VOCABULARY[row].leaning),
    output_norm: ones,
    "blk.0.attn_norm": ones,
    "blk.0.ffn_norm": ones,
    ...Object.fromEntries(layer.map((name) => [`blk.0.${name}`, matrix()])),
  });
}

/** A Llama of one layer and random weights, about 100 KB, which writes a few letters. Returns the file's path. */
export function writeTinyModel() {
  const settings = Object.entries({
    "general.architecture": text("llama"),
    "general.name": text("tiny"),
    "llama.context_length": u32(131_072),
    "llama.embedding_length": u32(WIDTH),
    "llama.feed_forward_length": u32(WIDTH),
    "llama.block_count": u32(1),
    "llama.attention.head_count": u32(HEADS),
    "llama.attention.head_count_kv": u32(HEADS),
    "llama.attention.layer_norm_rms_epsilon": f32(1e-5),
    "tokenizer.ggml.model": text("llama"),
    "tokenizer.ggml.tokens": list(VOCABULARY.map((token) => text(token.text))),
    "tokenizer.ggml.token_type": list(VOCABULARY.map(({ kind }) => i32(kind))),
    "tokenizer.ggml.scores": list(VOCABULARY.map(() => f32(0))),
    "tokenizer.ggml.unknown_token_id": u32(0),
    "tokenizer.ggml.bos_token_id": u32(1),
    "tokenizer.ggml.eos_token_id": u32(2),
    "tokenizer.ggml.add_space_prefix": flag(false),
    "tokenizer.chat_template": text(CHAT_TEMPLATE),
  });
  const weights = tensors();
  const parts = [Buffer.from("GGUF"), u32(3).bytes, count(weights.length), count(settings.length)];
  for (const [key, { type, bytes }] of settings) parts.push(text(key).bytes, u32(type).bytes, bytes);
  let offset = 0;
  for (const [name, { shape, values }] of weights) {
    const float32Type = u32(0).bytes;
    parts.push(text(`${name}.weight`).bytes, u32(shape.length).bytes, ...shape.map(count), float32Type, count(offset));
    offset += values.byteLength;
  }
  const head = Buffer.concat(parts);
  const padding = Buffer.alloc(-head.length & (ALIGNMENT - 1));
  const file = join(tempDir(), "tiny.gguf");
  writeFileSync(file, Buffer.concat([head, padding, ...weights.map(([, { values }]) => raw(values))]));
  return file;
}
