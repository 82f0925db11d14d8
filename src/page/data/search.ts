import { useSearchParams } from 'react-router';

/** A setting of a view that is kept in the page's address. It is empty if the address lacks it. */
export function useParameter(name: string): [value: string, set: (value: string) => void] {
  const [parameters, setParameters] = useSearchParams();
  const set = (value: string): void => {
    const next = new URLSearchParams(location.search);
    if (value) next.set(name, value);
    else next.delete(name);
    setParameters(next, { replace: true });
  };
  return [parameters.get(name) ?? '', set];
}
