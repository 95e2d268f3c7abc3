/** The sections in which a change can be tried, by their keys in a request. None of them holds a secret. */
export const TRIED_SECTIONS = {
  alertRoutes: "alert_routes",
  timeIntervals: "time_intervals",
  escalations: "escalations",
  services: "services",
  teams: "teams",
} as const;
