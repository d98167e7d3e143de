import type {PropsWithChildren} from 'react';
import {Image, StyleSheet, Text, View} from 'react-native';
import badge from '../art/badge.png';
import {shadow} from './shadow';

export function Card({title, children}: PropsWithChildren<{title: string}>) {
  return (
    <View style={styles.card}>
      <Image source={badge} />
      <Text accessibilityRole="header">{title}</Text>
      {children}
    </View>
  );
}

const styles = StyleSheet.create({card: {padding: 12, ...shadow}});
