/** Label selectors, as kubectl takes them. */

const REQUIREMENT = /^\s*(?:!([\w./-]+)|([\w./-]+)(?:\s*(==?|!=)\s*([\w.-]*)|\s+(in|notin)\s*\(([\w.,\s-]+)\))?)\s*$/;

function requirementsIn(selector: string): (RegExpExecArray | null)[] {
  return selector ? selector.split(/,(?![^(]*\))/).map((part) => REQUIREMENT.exec(part)) : [];
}

export function isLabelSelector(text: string): boolean {
  return requirementsIn(text).every(Boolean);
}

export function selects(selector: string, labels: Record<string, string> = {}): boolean {
  return requirementsIn(selector).every((requirement) => {
    const [, absent, key = '', sign, value, word, values] = requirement ?? [];
    if (!sign && !word) return Object.hasOwn(labels, absent ?? key) !== !!absent;
    const isListed = (values ?? value ?? '').split(',').some((each) => each.trim() === labels[key]);
    return isListed !== (sign === '!=' || word === 'notin');
  });
}
