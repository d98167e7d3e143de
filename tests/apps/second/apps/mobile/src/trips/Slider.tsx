import {Text} from 'react-native';
import {Gesture, GestureDetector} from 'react-native-gesture-handler';
import Animated, {interpolate, interpolateColor, useAnimatedStyle, useDerivedValue, useSharedValue, withSpring} from 'react-native-reanimated';

const LIMIT = 48;

function clamp(value: number, {low = 0, high}: {low?: number; high?: number}) {
  'worklet';
  return Math.min(Math.max(value, low), high ?? LIMIT);
}

/** Runs a worklet as the UI thread does: from its source text and its captured values alone. */
function runElsewhere(worklet: any, ...values: unknown[]) {
  return (0, eval)(`(${worklet.__initData.code})`).apply({__closure: worklet.__closure}, values);
}

export function Slider({start}: {start: number}) {
  const offset = useSharedValue(start);
  const share = useDerivedValue(() => clamp(offset.value, {}) / LIMIT);
  const style = useAnimatedStyle(() => ({
    opacity: interpolate(share.value, [0, 1], [0.2, 1]),
    backgroundColor: interpolateColor(share.value, [0, 1], ['red', 'blue']),
    transform: [{translateX: offset.value}],
  }));
  const pan = Gesture.Pan()
    .onUpdate(event => {
      offset.value = clamp(event.translationX, {high: 100});
    })
    .onEnd(() => {
      offset.value = withSpring(0);
    });
  const captured = Object.keys((pan.handlers.onUpdate as any).__closure);
  return (
    <GestureDetector gesture={pan}>
      <Animated.View style={style}>
        <Text>{`clamped to ${runElsewhere(clamp, 500, {})}; a drag captures ${captured.sort()}`}</Text>
      </Animated.View>
    </GestureDetector>
  );
}
