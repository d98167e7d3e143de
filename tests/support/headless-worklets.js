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
    Worklet: worklet,
    Null: () => same(null),
    ...Object.fromEntries(['Undefined', 'Boolean', 'Number', 'BigInt', 'String', 'Function', 'HostObject'].map(kind => [kind, same])),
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
      performance,
    });
    vm.runInContext('global = globalThis', context);
    return context;
  };

  return {
    __workletsModuleProxy: lenient({
      ...named('createSerializable'),
      scheduleOnUI: job => setTimeout(() => open(job, true)()),
      executeOnUIRuntimeSync: job => open(open(job, true)(), false),
    }),
    __reanimatedModuleProxy: lenient({}),
  };
};
