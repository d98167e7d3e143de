import AsyncStorage from '@react-native-async-storage/async-storage';
import {format} from '@second/money';
import rates from '@second/money/rates/eur';
import {Card} from '@second/ui';
import {observer} from 'mobx-react-lite';
import {useEffect, useState} from 'react';
import {Controller, useForm} from 'react-hook-form';
import {AppRegistry, Switch, Text, TextInput} from 'react-native';
import {initialWindowMetrics, SafeAreaProvider, SafeAreaView} from 'react-native-safe-area-context';
import {SvgXml} from 'react-native-svg';
import styled from 'styled-components/native';
import {v5 as uuid} from 'uuid';
import {sessions, storeName} from '@/shared';
import {analytics} from './analytics';
import {useSettings} from './settings';

const Notice = styled.Text<{$urgent: boolean}>`
  color: ${props => (props.$urgent ? 'crimson' : 'gray')};
  padding: 4px 8px;
`;

const Account = observer(() => {
  const {control} = useForm({defaultValues: {email: 'zoe@trips.example'}});
  const {alerts, toggle} = useSettings();
  const [stored, setStored] = useState<string | null>(null);
  useEffect(() => {
    sessions.session.visit('account');
    toggle();
    AsyncStorage.setItem('id', uuid('trips.example', uuid.DNS)).then(async () => setStored(await AsyncStorage.getItem('id')));
  }, [toggle]);
  return (
    <Card title={`Account from the ${storeName}`}>
      <Text>{`${sessions.session.summary}; ${(sessions.Session as any).description}`}</Text>
      <Notice $urgent={alerts.on}>{`${format(rates.JPY)} ${stored} ${analytics}`}</Notice>
      <Controller control={control} name="email" render={({field}) => <TextInput value={field.value} />} />
      <Switch value={alerts.on} />
      <SvgXml xml='<svg width="8" height="8"><rect width="8" height="4" fill="gold"/></svg>' />
    </Card>
  );
});

AppRegistry.registerComponent('Account', () => () => (
  <SafeAreaProvider initialMetrics={initialWindowMetrics}>
    <SafeAreaView>
      <Account />
    </SafeAreaView>
  </SafeAreaProvider>
));
