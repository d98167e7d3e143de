// The native side of Expo's modules, for the headless host: the `expo` global.
'use strict';

class EventEmitter {
  addListener() {
    return {remove() {}};
  }
  removeListener() {}
  removeAllListeners() {}
  emit() {}
  listenerCount() {
    return 0;
  }
}
class NativeModule extends EventEmitter {}
class SharedObject extends EventEmitter {}
class SharedRef extends SharedObject {}

const MEMBERS = {
  ExponentConstants: {executionEnvironment: 'bare', manifest: JSON.stringify({name: 'App', scheme: 'app'})},
  ExpoDevice: {isDevice: true},
  ExpoFontLoader: {getLoadedFonts: () => [], loadAsync: async () => {}},
  ExpoAsset: {downloadAsync: async url => url},
  ExpoRouter: {Material3Color: () => '#808080', Material3DynamicColor: () => '#808080'},
  ExpoLinking: {getLinkingURL: () => null},
  ExpoSplashScreen: {preventAutoHideAsync: async () => true, internalPreventAutoHideAsync: async () => true},
};
const ABSENT_FROM_EXPO = /^(?:ExpoUpdates|ExpoGo|EXDevLauncher|NativeModulesProxy|ExpoObserve|ExpoAppMetrics)$/;

/** A name in capitals is a native class, and any other a function that does nothing. */
function nativeModule(name) {
  const members = {ViewPrototypes: {}, ...MEMBERS[name]};
  const missing = key => (/^[A-Z]/.test(key) ? class extends SharedObject {} : () => undefined);
  return new Proxy(Object.assign(new NativeModule(), members), {
    get: (target, key) => (key in target || typeof key !== 'string' || key === 'then' ? target[key] : missing(key)),
  });
}

function expoGlobal() {
  const modules = {};
  return {
    EventEmitter, NativeModule, SharedObject, SharedRef,
    modules: new Proxy(modules, {get: (_, name) => (ABSENT_FROM_EXPO.test(name) ? undefined : (modules[name] ??= nativeModule(name)))}),
    getViewConfig: () => ({validAttributes: {source: true, name: true, contentFit: true}, directEventTypes: {}}),
    uuidv4: () => '00000000-0000-4000-8000-000000000000',
  };
}

module.exports = {ABSENT_FROM_EXPO, expoGlobal};
