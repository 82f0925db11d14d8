/** The page's entry. */
import { QueryClient, QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { BrowserRouter, Route, Routes } from 'react-router';
import { ChartScreen } from './chart/chart.js';
import { signIn } from './data/api.js';
import { followCharts } from './data/feed.js';
import { Empty } from './parts/notices.js';
import { Activity } from './screens/activity.js';
import { Approvals } from './screens/approvals.js';
import { Dependencies } from './screens/dependencies.js';
import { Overview } from './screens/overview.js';
import { Shell } from './shell.js';
import './styles/index.css';

// The server is on this machine, so the browser's idea of being offline does not count.
const queries = new QueryClient({
  defaultOptions: {
    queries: { retry: false, refetchOnWindowFocus: false, networkMode: 'always' },
    mutations: { networkMode: 'always' },
  },
});

await signIn();
followCharts(() => void queries.refetchQueries({ type: 'active', predicate: ({ state }) => !!state.error }));

createRoot(document.getElementById('root') as HTMLElement).render(
  <QueryClientProvider client={queries}>
    <BrowserRouter useTransitions={false}>
      <Routes>
        <Route element={<Shell />}>
          <Route index element={<Overview />} />
          <Route path="approvals/:namespace?/:name?" element={<Approvals />} />
          <Route path="charts/:namespace/:name/*" element={<ChartScreen />} />
          <Route path="activity" element={<Activity />} />
          <Route path="dependencies" element={<Dependencies />} />
          <Route path="*" element={<Empty title="There is nothing at this address" isPage />} />
        </Route>
      </Routes>
    </BrowserRouter>
  </QueryClientProvider>,
);
