import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { KEY_BODY, KEY_LINES, keyPartsIn } from "../../test/support/secrets.ts";
import { createRedactor } from "./redact.ts";

const { redact } = createRedactor([]);
const random = (length) => "aB3dE6gH9jK2".repeat(10).slice(0, length);
const base64 = (text) => Buffer.from(text).toString("base64");
const pem = (edge) => `-----${edge} RSA PRIVATE KEY-----`;

/** The part between « and » is the secret. */
const LEAKS = [
  "Authorization: Bearer «abcdef»",
  `curl -H 'x: Bearer «${random(20)}»' host`,
  `sent Basic «${base64("admin:pw")}»`,
  "Cookie: «sid=abc; theme=dark»",
  "postgres://app:«p@ss»@db:5432/app",
  "redis://:«pw»@cache",
  "password=«hunter2»&user=bob",
  "password=«a&b,c;d» next",
  "Server=db;Pwd=«x1»;User Id=sa",
  "DB_PASSWORD: «swordfish»",
  "secret: password: «swordfish»",
  "password = '«two words»'",
  "token: «abc123»",
  "/alerts/am?token=«letmein»&x=1",
  '{"api_key": "«a\\"b»", "n": 1}',
  '{\\"client_secret\\":\\"«abc»\\"}',
  JSON.stringify(JSON.stringify(JSON.stringify({ password: "«abc»", user: "bob" }))),
  '{"X-Api-Key":["«abc»"]}',
  String.raw`{"dsn":"mysql:\/\/app:«hunter2»@db\/shop"}`,
  "db:\n  password: |-\r\n    «two\r\n    lines»\r\n  user: bob",
  "<user>bob</user><wsse:Password>«hunter2»</wsse:Password>",
  "curl -sS -u admin:«hunter2» http://es:9200",
  "STATEMENT: ALTER ROLE app WITH LOGIN PASSWORD '«hunter2»'; create user a identified by '«x y»'",
  ...["", "RSA ", "EC ", "OPENSSH "].map((kind) => `tls.key: «${base64(`-----BEGIN ${kind}PRIVATE KEY-----\nab`)}»`),
  "数据库密码：«Abc@123»，请查收",
  'connect(host="db", secret="«hunter2»")',
  '{job="a", secret="«Zx9!kQ»"}',
  "client_secret=«payments-tls» secret=«correct-horse-battery»",
  "- name: DB_PASSWORD\n  value: «swordfish»",
  '{"name": "API_TOKEN", "value": "«abc123»"}',
  "SECRET_KEY_BASE=«abc123» ENCRYPTION_KEY=«abc123»",
  "密码是«abc123»",
  "\u001b[36mpassword \u001b[0m=«hunter2»",
  "\u001b[2mtoken\u001b(B\u001b[m\u001b[2m=\u001b[0m«abc123»\u001b[0m done",
  "\u009b36mpassword\u009b0m=«hunter2»",
  "password\u001b]8;;\u0007=«hunter2»",
  "ESC[36mpassword ESC[0m=«hunter2»",
  "password\\u001b[0m=«hunter2» password\\\\u001B[0m=«hunter2» password\\x1b[0m=«hunter2»",
  "password#033[0m=«hunter2» password^[[0m=«hunter2» password[0m=«hunter2»",
  "pass\u200bword\u0008=«hun\u2060ter2» 👩‍💻",
  "password\u00a0＝\u3000«hunter2»",
  "password\\u003d«hunter2»",
  `«ghp_${random(10)}\u001b[01;31m\u001b[K${random(26)}»`,
  `x\u200b«ghp_${random(36)}»`,
  "mysql --password «hunter2» -h db",
  `«${pem("BEGIN")}\n${random(64)}\nab==\n${pem("END")}» done`,
  `«${pem("BEGIN")}\n${random(64)}»\nand the paste was cut`,
  `jwt «eyJ${random(20)}.eyJ${random(20)}.${random(43)}»`,
  `«AKIA${"A1".repeat(8)}»`,
  `aws_secret_access_key = «${random(20)}/${random(19)}»`,
  `«LTAI${random(20)}»`,
  `key=«AIza${random(35)}»`,
  `«ghp_${random(36)}» «github_pat_${random(60)}»`,
  `«glpat-${random(20)}»`,
  `«xoxb-123-456-${random(24)}»`,
  `https://api.telegram.org/bot«123456789:AA${random(33)}»/getMe`,
  `用«sk-${random(48)}»试试 «sk-ant-api03-${random(80)}»`,
  `line\\n«dr_${random(42)}-»`,
  `https://hooks.slack.com/services/«T01/B02/${random(24)}»`,
  `https://open.feishu.cn/open-apis/bot/v2/hook/«${random(36)}»`,
  `https://oapi.dingtalk.com/robot/send?access_token=«${random(64)}»`,
  `https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key=«${random(36)}»`,
  `https://discord.com/api/webhooks/«123/${random(60)}»`,
];

const ORDINARY = [
  "token expired",
  "\u001b[31mred\u001b[0m 👨‍👩‍👧 می\u200cخواهم printf '\\033[1m'",
  `-----BEGIN CERTIFICATE-----\n${KEY_BODY.join("\n")}\n-----END CERTIFICATE-----`,
  `next page, which is asked for with the cursor that follows this rather long sentence: ${KEY_BODY[0]}`,
  'certificate in secret="payments-tls" expires; namespace=shop secret=payments-tls',
  "- name: LOG_LEVEL\n  value: debug",
  "max_tokens: 4096, inputTokens=12, max_token=4096",
  "password: required",
  "Bearer token missing; Bearer authentication failed; Basic authentication failed",
  "cannot refresh token: connection refused",
  "password authentication failed for user app",
  "密码：错误",
  "PWD=/srv/app",
  "password=$DB_PASSWORD token=<your token>",
  "cat /etc/passwd: No such file or directory",
  "550e8400-e29b-41d4-a716-446655440000 da39a3ee5e6b4b0d3255bfef95601890afd80709 trace_id=4bf92f3577b34da6a3ce929d0e0e4736",
  'rate(http_total{token=~"a.*"}[5m]) and kube_secret_info{secret="db-creds"} and api_token == 0',
  "http://prometheus:9090/graph?user=a@b.c ssh://git@host:22/repo",
  "disk-usage-above-ninety-percent-on-db task-0123456789abcdef0123456789",
  `tls.crt: ${base64("-----BEGIN CERTIFICATE-----\nab")}`,
  "docker run -u 1000:1000 app; curl -u admin:$PASSWORD host",
  "<password>required</password><name>token</name>",
  "<token><id>7</id></token> column password 'varchar'",
  '{"password":["is too short"]}',
  "nextPageToken=CiAKGjBpNDd2",
];

describe("credentials by their shape", () => {
  it.each(LEAKS)("masks %s", (marked) => {
    expect(redact(marked.replace(/[«»]/g, ""))).toBe(marked.replace(/«[^»]*»/g, "[redacted]"));
  });

  it.each(ORDINARY)("leaves %s", (text) => expect(redact(text)).toBe(text));

  it("keeps a label that names a Kubernetes Secret", () => {
    const labels = [{ secret: "payments-tls" }, { secret: "hunter2" }];
    expect(redact(labels)).toEqual([{ secret: "payments-tls" }, { secret: "[redacted]" }]);
  });

  it("changes nothing the second time", () => {
    const known = createRedactor(["test", "redacted", "s3cr3t/value"]);
    const words = LEAKS.flatMap((leak) => leak.split(/[«»]/));
    const piece = fc.constantFrom(...words, ...ORDINARY, " ", "test", "s3cr3t/value", "[redacted]", "\0");
    fc.assert(
      fc.property(fc.array(piece, { maxLength: 6 }), (pieces) => {
        const once = known.redact(pieces.join(""));
        expect(known.redact(once)).toBe(once);
      }),
      { numRuns: 5000, seed: 1 },
    );
  });

  it.each([
    "a",
    "token=",
    'pwd:"',
    "://a:",
    "eyJ-",
    "Bearer ",
    "curl ",
    "user by '",
    "<a></",
    "token: |\n ",
    "\u001b]",
    "\u200b",
    `${pem("BEGIN")} `,
  ])(
    "finds a key after a megabyte of %j",
    (filler) => {
      const key = `dr_${random(43)}`;
      expect(redact(`${filler.repeat(2 ** 20 / filler.length)}\n${key}`).endsWith("\n[redacted]")).toBe(true);
    },
    60_000,
  );
});

describe("part of a private key", () => {
  const layouts = {
    plain: (lines) => lines.join("\n"),
    stamped: (lines) => lines.map((line) => `2026-03-01T10:00:00Z stderr F ${line}`).join("\r\n"),
    logfmt: (lines) => lines.map((line) => `level=info msg=${line} caller=main.go:12`).join("\n"),
    coloured: (lines) => lines.map((line) => `\u001b[31m${line}\u001b[0m`).join("\n"),
    "JSON lines": (lines) => lines.map((log) => JSON.stringify({ log: `${log}\n`, stream: "stderr" })).join("\n"),
    "PHP's JSON": (lines) => JSON.stringify(lines.join("\n")).replaceAll("/", "\\/"),
    "added in a diff": (lines) => lines.map((line) => `+${line}`).join("\n"),
    "removed in a diff": (lines) => lines.map((line) => `-${line}`).join("\n"),
    "one JSON string": (lines) => JSON.stringify(lines.join("\n")),
  };

  it.each(Object.entries(layouts))("is masked wherever it was cut: %s", (_name, layOut) => {
    for (let from = 0; from < KEY_LINES.length; from++) {
      for (let to = from + 3; to <= KEY_LINES.length; to++) {
        const masked = redact(layOut(["starting", ...KEY_LINES.slice(from, to), "at Pool NullPointerException"]));
        expect(keyPartsIn(masked)).toEqual([]);
        expect(masked).toMatch(/starting.*NullPointerException/s);
      }
    }
  });
});

describe("configured secrets", () => {
  const secret = 'p@ss "w0rd"/密?';

  it.each([secret, encodeURIComponent(secret), JSON.stringify(secret).slice(1, -1), base64(secret)])(
    "masks the spelling %s",
    (form) => expect(createRedactor([secret]).redact(`x${form}y`)).toBe("x[redacted]y"),
  );

  it.each(["a:", "ab:", "abc:"])("masks one encoded in base64 after %s", (user) => {
    expect(createRedactor([secret]).redact(base64(`${user}${secret}!`))).toMatch(/^.{0,6}\[redacted\].{0,5}$/);
  });

  it("masks a word-like one only where it stands alone", () => {
    const text = "latest tests on test-db and test.example, 1 secretary";
    const known = createRedactor(["test", "secret", "1", ""]);
    expect(known.redact(`${text}: use test.`)).toBe(`${text}: use [redacted].`);
  });

  it("masks overlapping ones whole, and one split by NUL", () => {
    expect(createRedactor(["abc-12345", "12345-xyz"]).redact("abc-12\u0000345-xyz")).toBe("[redacted]");
  });

  it("forgets old added tokens but never a configured secret", () => {
    const { redact, addSecret } = createRedactor(["configured-1"]);
    addSecret("lasting-1", { forGood: true });
    for (let n = 1000; n < 2000; n++) addSecret(`short-lived-${n}`);
    expect(redact("lasting-1")).toBe("[redacted]");
    expect(redact("configured-1 short-lived-1000 short-lived-1999")).toBe("[redacted] short-lived-1000 [redacted]");
  });
});

describe("structured values", () => {
  it("masks keys and the values under secret names, in a copy", () => {
    const kept = { inputTokens: 5, at: new Date(0), bytes: Buffer.from("x"), none: null, token: { type: "string" } };
    const value = {
      ...kept,
      list: [{ apiKey: "abc", password: 123456, Authorization: ["x"] }],
      "token=abc1": "\0\ud83d",
    };
    expect(redact(value)).toEqual({
      ...kept,
      list: [{ apiKey: "[redacted]", password: "[redacted]", Authorization: ["[redacted]"] }],
      "token=[redacted]": "\ufffd",
    });
    expect(value.list[0].apiKey).toBe("abc");
  });

  it("masks a list that appears under both a plain and a secret name", () => {
    const shared = ["abc"];
    expect(redact({ names: shared, password: shared }).password).toEqual(["[redacted]"]);
  });

  it("keeps a __proto__ key as data", () => {
    const json = '{"__proto__":{"admin":true}}';
    expect(JSON.stringify(redact(JSON.parse(json)))).toBe(json);
  });

  it("survives deep nesting and cycles", () => {
    let inner = redact(JSON.parse(`${"[".repeat(50_000)}"password=abc"${"]".repeat(50_000)}`));
    while (Array.isArray(inner)) inner = inner[0];
    expect(inner).toBe("password=[redacted]");
    const loop = {};
    loop.self = loop;
    const copy = redact(loop);
    expect(copy.self).toBe(copy);
  });
});

it("judges a value that the members of a list share by each of its keys", () => {
  const shared = [{ user: "hunter2x" }, { password: "hunter2x" }, { note: "token=abc123xyz" }];
  const masked = [{ user: "hunter2x" }, { password: "[redacted]" }, { note: "token=[redacted]" }];
  expect(createRedactor([]).redact([...shared, ...structuredClone(shared)])).toEqual([...masked, ...masked]);
});
