import type { z } from "zod";
import { directorySections } from "../../core/chat/directory.ts";
import { incidentSections } from "../../ops/incidents/config.ts";
import { onCallSections } from "../../ops/oncall/config.ts";
import { pagingSections } from "../../ops/paging/config.ts";
import { serviceSections } from "../../ops/services/catalogue.ts";
import { forAdminsOnly, forItsMembers, forItsOwners, forServiceOwners, forThemselves, type Right } from "./rights.ts";

export interface Editable {
  section: string;
  /** Of one entry. */
  schema: z.ZodType;
  right: Right;
  /**
   * The keys in which a name that has come to point at nothing is passed over, so that the rest stays in effect.
   * Leaving out any other could mute more than was meant, so the whole entry is set aside.
   */
  trims: "any" | string[];
}

const editable = <Section extends string>(
  sections: Record<NoInfer<Section>, z.ZodDefault<z.ZodRecord<z.ZodString, z.ZodType>>>,
  section: Section,
  right: Right,
  trims: Editable["trims"],
): Editable => ({ section, schema: sections[section].unwrap().valueType, right, trims });

/** The sections whose entries may be stored in the database. */
export const EDITABLE = [
  editable(directorySections, "people", forAdminsOnly, "any"),
  editable(directorySections, "teams", forItsMembers, "any"),
  editable(onCallSections, "rotas", forItsOwners("rotas"), "any"),
  editable(pagingSections, "escalations", forItsOwners("escalations"), "any"),
  editable(pagingSections, "paging_rules", forThemselves, []),
  editable(serviceSections, "services", forServiceOwners, "any"),
  editable(incidentSections, "alert_routes", forAdminsOnly, ["deliver_to", "escalation", "agent"]),
  editable(incidentSections, "time_intervals", forAdminsOnly, []),
  editable(incidentSections, "inhibit_rules", forAdminsOnly, []),
];

export const editableNamed = (section: string): Editable | undefined => EDITABLE.find((one) => one.section === section);
