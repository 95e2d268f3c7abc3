import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { Setback } from "../../ops/clients/rest-api.ts";
import { macMounts } from "../../ops/sources/host/disk.ts";
import { describeMemory, linuxMemory, macMemory } from "../../ops/sources/host/memory.ts";
import { linuxStat, macProcesses } from "../../ops/sources/host/processes.ts";
import { accessTo } from "../../ops/sources/kubernetes/access.ts";
import { kubernetesSchema } from "../../ops/sources/kubernetes/settings.ts";
import { tempDir } from "../support/cleanup.ts";
import { anyText, forAll, mangled, mangledJson } from "../support/properties.ts";

it("refuses a damaged kubeconfig without quoting its token, or reads an address whose certificate is checked", async () => {
  const token = "hush-hush";
  const config = {
    "current-context": "prod",
    contexts: [{ name: "prod", context: { cluster: "east", user: "duty" } }],
    clusters: [{ name: "east", cluster: { server: "https://k8s.example", "certificate-authority-data": "Y2E=" } }],
    users: [{ name: "duty", user: { token } }],
  };
  const kubeconfig = join(tempDir(), "config");
  const source = kubernetesSchema.parse({ type: "kubernetes", in_cluster: true });
  function read(text: string) {
    writeFileSync(kubeconfig, text);
    return accessTo({ ...source, in_cluster: false, kubeconfig });
  }
  const yaml = stringify(config);
  expect(await read(yaml)).toMatchObject({ url: "https://k8s.example", token, tls: { ca: "ca" } });
  await forAll(fc.oneof(mangled(yaml, yaml.replace(token, `*${token}`)), mangledJson(config)), (text) =>
    read(text).then(
      ({ url, tls }) => expect([URL.canParse(url), tls.rejectUnauthorized]).toEqual([true, true]),
      (error) => {
        expect(error).toBeInstanceOf(Setback);
        expect(error.message + JSON.stringify(error)).not.toContain(token);
      },
    ),
  );
});

describe("the host's memory", () => {
  const amount = fc.nat(2 ** 30);

  it("reads back any figures from Linux's files, with or without a limit on an ancestor", () => {
    const root = tempDir();
    for (const folder of ["proc/self", "sys/fs/cgroup/pod"]) mkdirSync(join(root, folder), { recursive: true });
    const write = (path: string, text: string) => writeFileSync(join(root, path), `${text}\n`);
    write("proc/self/cgroup", "0::/pod/app");
    const limit = fc.option(fc.integer({ min: 1, max: 2 ** 30 }));
    return forAll(fc.tuple(amount, amount, limit, amount, amount), async ([usedKib, spareKib, most, held, cache]) => {
      const totalKib = usedKib + spareKib;
      write(
        "proc/meminfo",
        `MemTotal: ${totalKib} kB\nMemAvailable:   ${spareKib} kB\nSwapTotal: 0 kB\nSwapFree: 0 kB`,
      );
      write("sys/fs/cgroup/pod/memory.max", `${most ?? "max"}`);
      write("sys/fs/cgroup/pod/memory.current", `${held + cache}`);
      write("sys/fs/cgroup/pod/memory.stat", `active_file 1\ninactive_file ${cache}`);
      const memory = await linuxMemory(root);
      expect(memory.host).toEqual({ totalBytes: totalKib * 1024, usedBytes: usedKib * 1024 });
      expect(memory.container).toEqual(
        most && most < totalKib * 1024 ? { totalBytes: most, usedBytes: held } : undefined,
      );
      expect(describeMemory(memory)).not.toMatch(/NaN|Infinity|undefined/);
    });
  });

  it("reads back any figures that macOS prints", () =>
    forAll(fc.tuple(amount, amount, fc.nat(2 ** 20)), ([free, inactive, swapQuarters]) => {
      const pages = `(page size of 4096 bytes)\nPages free:   ${free}.\nPages active: 7.\nPages inactive: ${inactive}.\n`;
      const swap = `vm.swapusage: total = 262144.00M  used = ${(swapQuarters / 4).toFixed(2)}M  free = 1.00M`;
      expect(macMemory(pages, swap, 2 ** 44)).toEqual({
        host: { totalBytes: 2 ** 44, usedBytes: 2 ** 44 - (free + inactive) * 4096 },
        swap: { totalBytes: 2 ** 38, usedBytes: swapQuarters * 2 ** 18 },
      });
    }));
});

it("reads back a Linux process's time, whatever it calls itself", () =>
  forAll(fc.tuple(fc.oneof(anyText, mangled("a) S 1 (b")), fc.nat(), fc.nat()), ([name, user, system]) =>
    expect(linuxStat(`42 (${name}) S 1 42 42 0 -1 4194560 901 0 3 0 ${user} ${system} 7 8 20 0 1\n`)).toEqual({
      name,
      cpuMs: (user + system) * 10,
    }),
  ));

describe("a table of macOS", () => {
  const words = fc.constantFrom("a", "1", "2.5", "on", "(b)", "(c,", "好");
  const name = fc.array(words, { minLength: 1 }).map((some) => some.join(" "));

  it("reads back any process", () =>
    forAll(fc.array(fc.tuple(fc.nat(), fc.nat(8000), fc.nat(), name)), (rows) => {
      const table = rows.map(([pid, cpu, kib, name]) => `  ${pid}  ${(cpu / 10).toFixed(1)} ${kib} ${name}  \n`);
      expect(macProcesses(table.join(""))).toEqual(
        rows.map(([pid, cpu, kib, name]) => ({ pid, name, cpuPercent: cpu / 10, memoryBytes: kib * 1024 })),
      );
    }));

  it("reads back any volume", () =>
    forAll(name, (volume) =>
      expect(macMounts(`/dev/disk4 on /Volumes/${volume} (apfs, local)\n`)).toEqual([
        { device: "/dev/disk4", path: `/Volumes/${volume}`, type: "apfs" },
      ]),
    ));
});
