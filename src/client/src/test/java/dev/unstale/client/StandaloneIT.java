package dev.unstale.client;

class StandaloneIT extends TopologyContract {

  @Override
  Stack stack() {
    return Stack.shared();
  }
}
