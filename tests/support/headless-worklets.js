// The native side of react-native-worklets and Reanimated 4, for the headless host. As on a phone,
// worklets run in a second context, from their source text and copies of the values they capture.
'use strict';
const vm = require('node:vm');

/** A value on its way between the two contexts. `make` builds the receiver's copy. */
class Serializable {
  __serializableRef = true;
  #make;
  constructor(make) {
    this.#make = make;
  }
  static open = (value, onUI) => (value instanceof Serializable ? value.#make(onUI) : value);
}
const {open} = Serializable;
const pack = make => new Serializable(make);
const openFields = (fields, onUI) => Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, open(value, onUI)]));

/** Returns the globals to give to the app. `onProps` hears of each animated change to a view. */
module.exports = function workletGlobals({onProps, lenient}) {
  let ui;
  const once = make => {
    const copies = new Map();
    return pack(onUI => (copies.has(onUI) ? copies : copies.set(onUI, make(onUI))).get(onUI));
  };
  const worklet = fields =>
    once(() => {
      const self = openFields(fields, true);
      ui ??= createUI();
      return (self._recur = vm.runInContext(`(${self.__initData.code}\n)`, ui).bind(self));
    });
  const same = value => pack(() => value);
  const creators = {
    '': value => (value?.constructor?.name === 'Object' ? pack(onUI => openFields(value, onUI)) : same(value)),
    Array: items => pack(onUI => items.map(item => open(item, onUI))),
    Object: fields => pack(onUI => openFields(fields, onUI)),
    Map: (keys, values) => pack(onUI => new Map(keys.map((key, i) => [open(key, onUI), open(values[i], onUI)]))),
    Set: items => pack(onUI => new Set(items.map(item => open(item, onUI)))),
    Initializer: fields => once(() => open(fields.__init, true)()),
    LEGACY: fields => creators[''](fields),
    Worklet: worklet,
    Null: () => same(null),
    ...Object.fromEntries(['Undefined', 'Boolean', 'Number', 'BigInt', 'String', 'Function', 'NonWorkletFunction', 'HostObject'].map(kind => [kind, same])),
  };
  const named = prefix => Object.fromEntries(Object.entries(creators).map(([kind, create]) => [prefix + kind, create]));
  const callLater = (callback, values) => setTimeout(() => open(callback, false)(...(open(values, false) ?? [])));

  const createUI = () => {
    const context = vm.createContext({
      ...named('_createSerializable'),
      _WORKLET: true,
      __RUNTIME_KIND: 2,
      _scheduleHostFunctionOnJS: callLater,
      _scheduleRemoteFunctionOnJS: callLater,
      _getAnimationTimestamp: () => performance.now(),
      _updateProps: operations => operations.forEach(operation => onProps(operation.updates)),
      _maybeFlushUIUpdatesQueue() {},
      requestAnimationFrame: callback => setTimeout(() => callback(performance.now())),
      __nativeRequestAnimationFrame: callback => setTimeout(() => callback(performance.now()), 5),
      __workletsModuleProxy: proxy,
      __customSerializationRegistry: [],
      performance,
    });
    vm.runInContext('global = globalThis', context);
    return context;
  };

  const runNow = job => open(open(job, true)(), false);
  const runLater = jobs => setTimeout(() => [open(jobs, true)].flat().forEach(job => job()));
  const proxy = lenient({
    ...named('createSerializable'),
    scheduleOnUI: runLater,
    executeOnUIRuntimeSync: runNow,
    // Newer versions have these.
    runOnUISync: runNow,
    runOnRuntimeSyncWithId: (_runtime, job) => runNow(job),
    scheduleOnRuntimeWithId: (_runtime, job) => runLater(job),
    scheduleOnRN: callLater,
    createShareable: (_runtime, initial, _now, decorator) =>
      once(() => {
        const host = {isHost: true, __shareableRef: true, value: open(initial, true)};
        return open(decorator, true)?.(host) ?? host;
      }),
    createSynchronizable: value => Object.assign(pack(() => ({getDirty: () => value, getBlocking: () => value})), {value}),
    synchronizableGetDirty: reference => reference.value,
    synchronizableGetBlocking: reference => reference.value,
  });

  return {__workletsModuleProxy: proxy, __reanimatedModuleProxy: lenient({})};
};
