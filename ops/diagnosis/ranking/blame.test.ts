import { describe, expect, it } from "vitest";
import { ANY_SERVICE } from "../../../core/tools/signs.ts";
import { rank } from "./rank.ts";
import { sceneOf } from "./scene.ts";

const at = (minutes) => new Date(Date.UTC(2026, 0, 5, 3) + minutes * 60_000).toISOString();
const calls = [
  ["web", "cart"],
  ["web", "search"],
  ["cart", "stock"],
];

/** `ends` is a service, or "caller>callee". */
function flow(measure, ends, before, now, perSecond = 100) {
  const [service, caller] = ends.split(">").reverse();
  return { measure, service, caller, before, now, perSecond, certainty: Number(before !== now), since: at(-2) };
}
const slow = (...figures) => flow("latency", ...figures);
const sign = (kind, service, rest = {}) => ({
  ...{ kind, service, strength: 0.9, since: at(-2), says: { en: kind, zh: kind } },
  ...rest,
});

function ranked(flows, signs = [], more = {}) {
  const { verdict, also, confidence } = rank(
    sceneOf({ service: "web", since: at(0) }, [{ calls, flows, signs, ...more }]),
  );
  const named = [verdict, ...also].flatMap((one) => (one ? `${one.service} ${one.kind}` : []));
  return named.length > 0 ? `${named.join(" and ")}, ${confidence}` : "inconclusive";
}

const slowStock = [
  slow("web", 0.05, 0.45),
  slow("cart", 0.02, 0.42),
  slow("stock", 0.01, 0.41),
  slow("search", 0.02, 0.02),
];

describe("blame follows the requests", () => {
  it("to the service where the extra time stops, past a far slower one that is hardly called", () => {
    expect(ranked([...slowStock.slice(0, 3), { ...slow("search", 0.02, 9, 0.02), thin: true }])).toBe(
      "stock latency, high",
    );
  });

  it("through a service that has too few requests to tell", () => {
    const unsure = { ...slow("cart", 0.02, 0.42), certainty: 0, thin: true };
    expect(ranked(slowStock.with(1, unsure))).toBe("stock latency, high");
  });

  it("to the link of a callee that is quick inside, unless all of a caller's links are slow", () => {
    const inside = [
      slow("web", 0.05, 0.45),
      slow("cart", 0.02, 0.42),
      slow("stock", 0.01, 0.01),
      slow("cart>stock", 0.01, 0.41),
    ];
    expect(ranked(inside)).toBe("stock network, high");
    const more = { calls: [...calls, ["cart", "tax"]] };
    expect(ranked([...inside, slow("tax", 0.01, 0.01), slow("cart>tax", 0.01, 0.41)], [], more)).toMatch(/^cart /);
  });

  it("to two faults at once", () => {
    const failing = [flow("errors", "web", 0, 0.2), flow("errors", "search", 0, 0.2)];
    expect(ranked([...slowStock, ...failing], [sign("pool", "stock")])).toBe("stock pool and search errors, high");
  });

  it("and is never sure of the alerting service by elimination alone", () => {
    const alone = [slow("web", 0.05, 0.45), slow("cart", 0.02, 0.02), slow("search", 0.02, 0.02)];
    expect(ranked(alone)).toBe("web latency, low");
    expect(ranked(alone.slice(0, 1))).toBe("inconclusive");
  });
});

describe("what lies behind a slow service", () => {
  const surge = (...ends) => ends.map((one) => flow("traffic", one, 100, 500));

  it("is a caller that sends more than it gets, and not one that passes a surge on", () => {
    expect(ranked([...slowStock, ...surge("stock", "cart>stock")])).toBe("cart traffic, high");
    expect(ranked([...slowStock, ...surge("stock", "cart>stock", "cart", "web>cart", "web")])).toBe(
      "stock latency, high",
    );
  });

  it("is not a caller that only began to retry after it failed", () => {
    const retries = surge("stock", "cart>stock").map((one) => ({ ...one, since: at(0) }));
    expect(ranked([...slowStock, ...retries])).toBe("stock latency, high");
  });

  it("is the node that the trouble of two services keeps to, and not that of one", () => {
    const onNode = (service) => sign("latency", service, { confinedTo: { node: "node-2" } });
    expect(ranked(slowStock, [onNode("stock"), onNode("search")])).toBe("node-2 node, high");
    expect(ranked(slowStock, [onNode("stock")])).toBe("stock latency, high");
  });

  it("is one tenant, but not one of its own methods", () => {
    expect(ranked(slowStock, [sign("latency", "stock", { confinedTo: { tenant: "acme" } })])).toBe(
      "acme latency, high",
    );
    expect(ranked(slowStock, [sign("latency", "stock", { confinedTo: { method: "POST" } })])).toBe(
      "stock latency, high",
    );
  });

  it("is a flag that was turned just before, which is never sure, and not one from a while ago", () => {
    const flag = (minutes) => sign("deploy", "new-pricing", { instance: ANY_SERVICE, since: at(minutes) });
    expect(ranked(slowStock, [flag(-3)])).toBe("new-pricing deploy, medium");
    expect(ranked(slowStock, [flag(-12)])).toBe("stock latency, high");
  });

  it("is never in another environment", () => {
    const staging = sign("cpu", "stock", { environment: "staging" });
    const scene = sceneOf({ service: "web", bounds: { environment: "prod" } }, [{ calls, signs: [staging] }]);
    expect(rank(scene).verdict).toBeUndefined();
  });
});

describe("a fault is not blamed", () => {
  const ownErrors = [
    flow("errors", "web", 0, 0.4),
    flow("errors", "web>cart", 0, 0),
    flow("errors", "web>search", 0, 0),
  ];

  it("for a scrape that fails while every call succeeds", () => {
    expect(ranked(ownErrors, [sign("down", "cart")])).toBe("web errors, low");
    expect(ranked(ownErrors.with(1, flow("errors", "web>cart", 0, 1, 40)), [sign("down", "cart")])).toBe(
      "cart down, high",
    );
  });

  it("for far more failures than its callee has calls", () => {
    expect(ranked(ownErrors.with(2, flow("errors", "web>search", 0, 1, 0.5)), [sign("down", "search")])).toBe(
      "web errors, low",
    );
  });

  it("with confidence for failures, when all it does is to slow things a little", () => {
    const slower = [slow("web", 0.1, 0.112), slow("search", 0.048, 0.06)];
    expect(ranked([...ownErrors, ...slower], [sign("cpu", "search", { strength: 0.7 })])).toBe("web errors, low");
  });

  it("for the harm of its namesake in another namespace", () => {
    const signs = [sign("latency", "stock", { namespace: "team-b" }), sign("cpu", "stock", { namespace: "team-a" })];
    expect(ranked(slowStock, signs)).toBe("stock latency, high");
  });

  it("for an alert on a machine that it has nothing to do with", () => {
    const signs = [sign("disk", "db-1", { strength: 0.3 }), sign("cpu", "stock"), sign("cpu", "ci-7")];
    const blamed = (about) =>
      rank(sceneOf({ service: "db-1", about }, [{ calls, flows: slowStock, signs }])).verdict?.service;
    expect([blamed(["disk"]), blamed([])]).toEqual(["db-1", undefined]);
  });
});

it("is not sure of trouble that has only just begun, or that hurts nobody", () => {
  expect(ranked(slowStock, [sign("cpu", "stock")])).toBe("stock cpu, high");
  expect(ranked(slowStock, [sign("cpu", "stock", { brief: true })])).toBe("stock cpu, medium");
  expect(ranked([slow("cart", 0.02, 0.02)], [sign("memory", "cart", { strength: 1 })])).toBe("cart memory, medium");
});
