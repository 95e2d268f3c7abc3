export interface Planned {
  name: string;
  after: string[];
}

/** Why these tasks could never all end, given the run's `earlier` ones. */
export function problemWithPlan(tasks: Planned[], earlier: string[]): string | undefined {
  const names = [...earlier, ...tasks.map(({ name }) => name)];
  const repeated = names.find((name, at) => names.indexOf(name) !== at);
  if (repeated) return `There is already a task named ${repeated}. Give each a name of its own.`;
  const unknown = tasks.flatMap(({ after }) => after).find((name) => !names.includes(name));
  if (unknown) return `There is no task named ${unknown} to wait for. The tasks are: ${names.join(", ")}.`;

  let stuck = tasks;
  for (let before = 0; before !== stuck.length; ) {
    before = stuck.length;
    stuck = stuck.filter(({ after }, _at, left) => left.some(({ name }) => after.includes(name)));
  }
  if (stuck.length === 0) return undefined;
  return `A cycle in "after" keeps these from ever starting: ${stuck.map(({ name }) => name).join(", ")}.`;
}
