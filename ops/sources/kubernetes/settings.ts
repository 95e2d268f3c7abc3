import { z } from "zod";
import { baseUrl, filePath, text } from "../../../core/config/fields.ts";
import { httpFields } from "../../clients/http.ts";
import { sourceFields } from "../../clients/settings.ts";

/** Narrow enough that a name can be put in a path as it is. */
export const objectName = z
  .string()
  .regex(/^[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?$/, "must be a Kubernetes name: lower-case letters, digits, - and .");

export const kubernetesSchema = z
  .strictObject({
    type: z.literal("kubernetes"),
    url: baseUrl.optional().describe("The API server's address"),
    token: httpFields.token,
    ca_file: filePath.optional().describe("The PEM file of the authority that signed the certificate at url"),
    kubeconfig: filePath.optional().describe("A kubeconfig file with a token, a client certificate or an exec plugin"),
    context: text.optional().describe("The kubeconfig's context. Default: its current one"),
    in_cluster: z.boolean().default(false).describe("Use the service account of the pod that Dutyroom runs in"),
    cluster: text
      .optional()
      .describe("The cluster label of this cluster's alerts. It is not searched for an alert with another"),
    namespaces: z.array(objectName).min(1).optional().describe("Look and act only in these. Default: all"),
    allow_writes: z.boolean().default(false).describe("Offer the tools that roll back, restart and scale"),
    timeout: httpFields.timeout,
    ...sourceFields,
  })
  .superRefine((source, context) => {
    const report = (key: string, message: string) => context.addIssue({ code: "custom", path: [key], message });
    if ([source.url, source.kubeconfig, source.in_cluster].filter(Boolean).length !== 1)
      report("url", "set exactly one of url, kubeconfig and in_cluster = true");
    if (source.url && /@|\?/.test(source.url)) report("url", "must hold no password or query; use token");
    for (const key of ["token", "ca_file"] as const) if (source[key] && !source.url) report(key, "goes only with url");
    if (source.context && !source.kubeconfig) report("context", "goes only with kubeconfig");
    if (source.allow_writes && source.kubeconfig && !source.context)
      report(
        "context",
        "is needed with allow_writes, so that switching context cannot send a write to another cluster",
      );
  });

export type KubernetesSettings = z.output<typeof kubernetesSchema>;
