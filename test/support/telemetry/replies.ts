export const REPLIED_AT = Date.parse("2026-03-31T09:30:00Z");

const at = "2026-03-31T09:28:00Z";
const atMs = Date.parse(at);
const TRACE = "a".repeat(32);

const attributes = (key: string, stringValue: string) => [{ key, value: { stringValue } }];
const span = {
  ...{ traceId: TRACE, spanId: "1", name: "pay", kind: 3, attributes: attributes("peer.service", "db") },
  ...{ startTimeUnixNano: `${atMs}000000`, endTimeUnixNano: `${atMs + 900}000000` },
  status: { code: 2, message: "refused" },
};
const resourceSpans = [
  {
    resource: { attributes: attributes("service.name", "shop") },
    scopeSpans: [{ spans: [span, { ...span, spanId: "2", parentSpanId: "1" }] }],
  },
];

const metadata = { name: "shop", namespace: "shop", uid: "u", creationTimestamp: at };
const conditions = [{ type: "Ready", status: "False", lastTransitionTime: at }];
const lastState = { terminated: { reason: "OOMKilled", exitCode: 137, finishedAt: at } };
const workload = (more: object) => ({
  metadata: { ...metadata, annotations: { "deployment.kubernetes.io/revision": "1" }, ...more },
  spec: { replicas: 1, template: { metadata: {}, spec: { containers: [{ name: "app", image: "shop:1" }] } } },
  status: {},
});

/** For each type of source that speaks HTTP: the keys that it needs beside `url`, and a small good reply for each path. */
export const HTTP_SOURCES = {
  prometheus: {
    replies: {
      "/api/v1/query_range": {
        status: "success",
        data: {
          resultType: "matrix",
          result: [{ metric: { job: "shop" }, values: [0, 60].map((after) => [atMs / 1000 + after, `${after}`]) }],
        },
      },
    },
  },
  alertmanager: {
    replies: {
      "/api/v2/alerts": [{ labels: { service: "shop" }, startsAt: at, status: { state: "active" } }],
      "/api/v2/silences": [
        {
          ...{ id: "s", status: { state: "active" }, startsAt: at, endsAt: at, createdBy: "a", comment: "c" },
          matchers: [{ name: "service", value: "shop", isRegex: false }],
        },
      ],
    },
  },
  loki: {
    replies: {
      "/loki/api/v1/query_range": {
        data: { result: [{ stream: { service_name: "shop" }, values: [[`${atMs}000000`, "ERROR refused"]] }] },
      },
    },
  },
  elasticsearch: {
    keys: { index: "logs" },
    replies: {
      "/logs/_field_caps": { indices: ["logs"], fields: { "@timestamp": {}, message: {} } },
      "/logs/_search": {
        timed_out: false,
        _shards: { total: 1, failed: 0 },
        hits: {
          total: { value: 1 },
          hits: [{ _index: "logs", _id: "1", _source: { message: "ERROR refused" }, sort: [atMs] }],
        },
      },
    },
  },
  jaeger: { replies: { "/api/v3/services": { services: ["shop"] }, "/api/v3/traces": { result: { resourceSpans } } } },
  tempo: {
    replies: { "/api/search": { traces: [{ traceID: TRACE }] }, [`/api/traces/${TRACE}`]: { batches: resourceSpans } },
  },
  kubernetes: {
    keys: { token: "for-tests", namespaces: ["shop"] },
    replies: {
      "/api/v1/namespaces/shop/pods": {
        metadata: {},
        items: [
          {
            metadata,
            spec: { nodeName: "shop", containers: [{ name: "app", resources: { limits: { memory: "1Gi" } } }] },
            status: { conditions, containerStatuses: [{ name: "app", ready: false, restartCount: 4, lastState }] },
          },
        ],
      },
      "/api/v1/namespaces/shop/events": {
        metadata: {},
        items: [{ metadata, involvedObject: { kind: "Pod", name: "shop" }, reason: "BackOff", lastTimestamp: at }],
      },
      "/api/v1/nodes": { metadata: {}, items: [{ metadata, spec: {}, status: { conditions } }] },
      "/apis/apps/v1/namespaces/shop/deployments": { metadata: {}, items: [workload({})] },
      "/apis/apps/v1/namespaces/shop/replicasets": {
        metadata: {},
        items: [workload({ ownerReferences: [{ kind: "Deployment", name: "shop", uid: "u" }] })],
      },
    },
  },
  github: {
    keys: { repositories: ["acme/shop"] },
    replies: {
      "/repos/acme/shop/releases": ["v2", "v1"].map((tag_name) => ({ tag_name, prerelease: false, published_at: at })),
      "/repos/acme/shop/compare/v1...v2": {
        ...{ total_commits: 1, behind_by: 0, files: [{ filename: "pool.ts", changes: 3 }] },
        commits: [{ sha: "abc", commit: { message: "Shrink the pool", author: { name: "dev" } } }],
      },
      "/repos/acme/shop/pulls": [{ number: 5, title: "Shrink the pool", user: { login: "dev" }, merged_at: at }],
      "/repos/acme/shop/actions/runs": {
        workflow_runs: [{ id: 9, name: "ci", conclusion: "success", head_sha: "abc", updated_at: at, html_url: "r" }],
      },
    },
  },
  gitlab: {
    keys: { repositories: ["acme/shop"] },
    replies: {
      "/projects/acme/shop/releases": ["v2", "v1"].map((tag_name) => ({ tag_name, released_at: at })),
      "/projects/acme/shop/repository/compare": {
        commits: [{ id: "abc", title: "Shrink the pool", author_name: "dev" }],
        diffs: [{ new_path: "pool.ts", diff: "-a\n+b" }],
      },
      "/projects/acme/shop/merge_requests": [{ iid: 5, title: "Shrink", author: { username: "dev" }, merged_at: at }],
      "/projects/acme/shop/pipelines": [
        { id: 9, ref: "main", sha: "abc", status: "success", updated_at: at, web_url: "r" },
      ],
    },
  },
};
