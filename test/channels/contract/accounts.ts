import { expect, it, onTestFinished } from "vitest";
import { startProxy } from "../support/proxy.ts";
import { wordsOf } from "./posting.ts";
import { outgoing, settle } from "./rig.ts";
import type { Suite } from "./suite.ts";

export function accountCases({ start, has, inbound }: Suite): void {
  it("opens without touching the network", async () => {
    const rig = await start({ connect: false });
    await settle();
    expect(rig.emulator.server.visits).toEqual([]);
  });

  it("keeps two accounts apart", async () => {
    const rigs = [await start({ id: "east" }), await start({ id: "west" })];
    for (const rig of rigs) {
      if (inbound !== "none") await rig.hear(`to ${rig.host.id}`);
      await rig.send(outgoing(`from ${rig.host.id}`));
    }
    for (const { host, emulator } of rigs) {
      expect(host.received.filter(({ text }) => text !== `to ${host.id}`)).toEqual([]);
      expect(emulator.posts).toHaveLength(1);
      expect(wordsOf(emulator.posts)).toContain(`from ${host.id}`);
    }
  });

  it("reaches the platform only through the proxy, where one is set", async () => {
    let proxyPorts = new Set<number>();
    const rig = await start({
      async settings({ server }) {
        const proxy = await startProxy(server.url);
        onTestFinished(proxy.stop);
        proxyPorts = proxy.ports;
        return { proxy: proxy.url };
      },
    });
    if (inbound !== "none") await rig.hear("hello");
    await rig.send(outgoing("hello"));

    expect(rig.emulator.posts).toHaveLength(1);
    const visits = rig.emulator.server.visits.filter(({ kind }) => kind === "http" || has("socketProxy"));
    expect(visits.filter(({ fromPort }) => !proxyPorts.has(fromPort))).toEqual([]);
  });
}
