import {create} from 'zustand';
import {immer} from 'zustand/middleware/immer';

type Settings = {alerts: {on: boolean}; toggle(): void};

export const useSettings = create<Settings>()(
  immer(set => ({
    alerts: {on: false},
    toggle: () => set(state => void (state.alerts.on = !state.alerts.on)),
  })),
);
