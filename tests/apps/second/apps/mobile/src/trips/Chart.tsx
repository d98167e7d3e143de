import Svg, {Circle, Polyline} from 'react-native-svg';

export default function Chart({values}: {values: number[]}) {
  return (
    <Svg width={100} height={40} viewBox="0 0 100 40">
      <Polyline points={[0, ...values].map((value, i) => `${i * 30},${value / 25}`).join(' ')} stroke="teal" fill="none" />
      <Circle cx={5} cy={5} r={values.length} fill="#f80" />
    </Svg>
  );
}
