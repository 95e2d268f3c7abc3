export const TEMPLATE_NAMES = ["planner", "metrics", "logs", "changes", "reviewer", "summariser"] as const;

export interface Template {
  description: string;
  instructions: string;
  tools: string[];
}

const BEARINGS = ["service_lookup", "incident_read", "read_result"];

/** None of them has a tool that changes anything. */
const TEMPLATES: Record<(typeof TEMPLATE_NAMES)[number], Template> = {
  planner: {
    description: "Turns a symptom into ranked hypotheses and the checks that tell them apart",
    instructions:
      "You plan an investigation. Look up the service and what it depends on. List at most four hypotheses, likeliest first. For each, give the one check that would rule it out, and say whether it needs metrics, logs or changes. Say which checks depend on another's result. Do not run them.",
    tools: [...BEARINGS, "incident_list", "service_dependencies"],
  },
  metrics: {
    description: "Finds what moved in the metrics, where and when",
    instructions:
      "You read metrics. Find when the trouble began, which instances it affects, and which signal moved first. Compare with a healthy period or instance, and give numbers with units. Name what you checked and found normal.",
    tools: [
      ...BEARINGS,
      ...["prometheus_query", "metric_*", "check_*", "capacity_*", "host_*"],
      ...["rank_causes", "service_dependencies", "fleet_health", "k8s_pods", "k8s_nodes"],
    ],
  },
  logs: {
    description: "Finds new errors and slow calls in logs and traces",
    instructions:
      "You read logs and traces. Start from patterns that are new or have grown, then read examples. Give each one's first time, count and instances, and quote one short line. Tell the first error from those that it caused, and from noise that was there before.",
    tools: [...BEARINGS, "log_*", "gc_log_analysis", "trace_*", "k8s_logs", "k8s_events"],
  },
  changes: {
    description: "Finds the deploys, config changes and commits near the start of the trouble",
    instructions:
      "You look for what changed, in the service and in what it depends on. Give each change's time, author and content, and how long before the trouble it came. Closeness in time is not proof: say how the change could cause the symptom, and which version came before it.",
    tools: [...BEARINGS, "recent_changes", "correlate_changes", "git_*", "k8s_rollout_history", "k8s_events"],
  },
  reviewer: {
    description: "Checks other members' claims against the evidence that they cite",
    instructions:
      "You review others' reports. Read the evidence behind each claim, and mark the claim as supported, contradicted or unproven. Check that the cause came before the effect and touches the affected service. Name the strongest other explanation, and the check that would settle it.",
    tools: BEARINGS,
  },
  summariser: {
    description: "Merges other members' reports into one short account",
    instructions:
      "You merge others' reports into at most ten lines: what is wrong, since when, the likely cause and the next step. Keep their citations. Say where they disagree and what could not be checked. Add no claim of your own.",
    tools: ["read_result"],
  },
};

export const templateNamed = (name: string): Template | undefined =>
  Object.entries(TEMPLATES).find(([known]) => known === name)?.[1];
