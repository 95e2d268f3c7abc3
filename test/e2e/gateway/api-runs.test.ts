import { expect, it } from "vitest";
import { restarter, restartTool } from "../../support/approvals.ts";
import { ADMIN_TOKEN, type Dutyroom, startDutyroom } from "../../support/dutyroom.ts";
import { gate } from "../../support/gate.ts";

async function eventsOf(room: Dutyroom, id: string, lastEventId?: string) {
  const headers = { authorization: `Bearer ${ADMIN_TOKEN}`, ...(lastEventId && { "last-event-id": lastEventId }) };
  const text = await (await fetch(`${room.app.url}/api/runs/${id}/events`, { headers })).text();
  return [...text.matchAll(/^(?:id: (.*)\n)?data: (.*)$/gm)].map(([, id, json = ""]) => ({ id, ...JSON.parse(json) }));
}

it("follows a run to an approval, resumes its events, and follows what comes of a yes", async () => {
  const tool = restartTool();
  const room = await startDutyroom({ script: restarter, toml: tool.toml });
  const { id } = await room.api("/api/runs", { text: "restart api" });
  const stored = (await eventsOf(room, id)).filter((event) => event.id);
  expect(stored.map(({ kind }) => kind).sort()).toEqual(["approval", "reply", "step"]);
  const resumed = await eventsOf(room, id, stored[0].id);
  expect(resumed.map(({ kind }) => kind)).toEqual(stored.slice(1).map(({ kind }) => kind));

  const { approval } = stored.find(({ kind }) => kind === "approval");
  expect(approval).toMatchObject({ tool: "restart", args: { name: "api" }, state: "pending" });
  const { key } = await room.api("/api/keys", { name: "other", role: "viewer" });
  for (const run of [id, approval.id]) expect((await room.get(`/api/runs/${run}`, key)).status).toBe(404);

  await room.api(`/api/approvals/${approval.id}/approve`, {});
  const after = await eventsOf(room, approval.id);
  expect(after.find(({ kind }) => kind === "outcome").outcome.evidence.text).toContain("restarted api");
  expect(after.at(-1).reply).toMatchObject({ ending: "answered", text: expect.stringContaining("All is well now") });
  expect(tool.runs()).toEqual(["api"]);
  expect((await room.api("/api/runs")).items).toMatchObject([{ id }]);
});

it("steers a run, stops one without touching its neighbours, and stops a chat's", async () => {
  const held = gate();
  const room = await startDutyroom({
    script: async ({ lastUserText }) => {
      if (lastUserText.includes("forever")) await new Promise(() => {});
      await held.opened;
      return `Heard ${lastUserText}`;
    },
  });
  const start = async (text: string) => (await room.api("/api/runs", { text })).id;
  const [first, queued, endless] = [await start("first"), await start("second"), await start("forever")];
  await expect.poll(() => room.model.requests.length).toBe(1);
  expect((await room.post(`/api/runs/${queued}/steer`, { text: "x" }, ADMIN_TOKEN)).status).toBe(409);
  expect(await room.api(`/api/runs/${queued}/stop`, {})).toEqual({ stopped: true });
  expect((await room.api(`/api/runs/${queued}`)).reply.ending).toBe("cancelled");
  await room.api(`/api/runs/${first}/steer`, { text: "look at the database" });
  held.open();
  expect((await eventsOf(room, first)).at(-1).reply.text).toContain("look at the database");

  await expect.poll(() => room.model.requests.at(-1)?.lastUserText).toContain("forever");
  await room.api(`/api/runs/${endless}/stop`, {});
  expect((await eventsOf(room, endless)).at(-1).reply.ending).toBe("cancelled");
  expect(await room.api(`/api/runs/${first}/stop`, {})).toEqual({ stopped: false });
  expect(JSON.stringify(room.model.requests.map(({ turns }) => turns))).not.toContain("second");

  const inChat = await room.say("forever in a chat");
  await expect.poll(() => room.model.requests.at(-1)?.lastUserText).toContain("in a chat");
  const stop = `/api/sessions/${(await room.api("/api/sessions")).items[0].id}/stop`;
  const { key } = await room.api("/api/keys", { name: "script", role: "operator" });
  expect((await room.post(stop, {}, key)).status).toBe(404);
  expect(await room.api(stop, {})).toEqual({ runs: 1, approvals: 0, calls: 0 });
  expect((await room.replyTo(inChat)).text).toContain("Stopped");
  expect((await room.api("/api/messages", { text: "/diagnose checkout" })).text).toContain("checkout");
});

it("streams tools as they start and end, for a chosen agent with an attachment", async () => {
  const room = await startDutyroom({
    toml: '[agents.dba]\ninstructions = "You mind the databases."',
    script: ({ toolResults }) => (toolResults.length > 0 ? "Fine" : { toolCalls: [{ name: "host_memory" }] }),
  });
  const attachments = [{ name: "app.log", base64: btoa("OOM at noon") }];
  const response = await room.post(
    "/api/messages",
    { text: "why?", agent: "dba", attachments, stream: true },
    ADMIN_TOKEN,
  );
  const lines = (await response.text())
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const [started, ended] = lines.flatMap(({ progress }) => (progress?.callId ? [progress] : []));
  expect(ended).toMatchObject({ kind: "tool_end", name: "host_memory", callId: started.callId, status: "ok" });
  expect(lines.at(-1).reply.text).toBe("Fine");
  expect(room.model.requests[0]?.system).toContain("You mind the databases.");
  expect(room.model.requests[0]?.lastUserText).toContain("OOM at noon");
  expect((await room.api("/api/messages", { text: "hi", agent: "nobody" })).error.code).toBe("no_such_agent");
  expect((await room.api("/api/messages", { text: "hi", incident: 9 })).error.code).toBe("no_such_incident");
});
